#include "cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/output.h"
#include "reports/escape.h"

namespace conform {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";
constexpr int kBarWidth = 24;
constexpr Seconds kBetweenRedraws{0.1};
constexpr Seconds kBetweenLogLines{10};

std::string clock_text(Seconds time) {
  const auto seconds = static_cast<std::int64_t>(std::max(time.count(), 0.0));
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

/// The bar gives way to the text. The last column stays free, since some terminals wrap at it.
std::string bar_line(double share, const std::string& state) {
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const int columns = (window.ws_col > 0 ? window.ws_col : 80) - 1;
  const int width = std::min(kBarWidth, columns - static_cast<int>(state.size()) - 3);
  if (width < 1) return state.substr(0, columns);
  const auto filled = static_cast<std::size_t>(share * width);
  return fmt::format("[{:.<{}}] {}", std::string(filled, '#'), width, state);
}

}  // namespace

Progress::Progress(std::size_t tasks, std::optional<Seconds> budget)
    : total_(tasks), budget_(budget), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_terminal_) std::fputs(kClearLine, stderr);
}

void Progress::announce(const std::string& line) const {
  if (is_terminal_) std::fputs(kClearLine, stderr);
  print_error(printable(line));
}

void Progress::show(std::size_t done, std::size_t findings, const std::string& op) {
  const Seconds elapsed = Clock::now() - start_;
  if (elapsed - last_shown_ < (is_terminal_ ? kBetweenRedraws : kBetweenLogLines)) return;
  last_shown_ = elapsed;
  double share = total_ > 0 ? static_cast<double>(done) / static_cast<double>(total_) : 0;
  if (budget_) share = std::max(share, elapsed / *budget_);
  share = std::clamp(share, 0.0, 1.0);
  const std::string state = fmt::format(
      "{}{} findings{}", total_ > 0 ? fmt::format("{}/{} checks, ", done, total_) : "", findings,
      share > 0 ? ", " + clock_text(elapsed / share - elapsed) + " left" : "");
  if (is_terminal_) {
    std::fputs((kClearLine + bar_line(share, state)).c_str(), stderr);
  } else {
    announce(fmt::format("{} (at {})", state, op));
  }
}

}  // namespace conform
