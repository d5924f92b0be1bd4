#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "reports/escape.h"

namespace conform {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";
constexpr std::size_t kBarWidth = 24;
constexpr Seconds kBetweenRedraws{0.1};
constexpr Seconds kBetweenLogLines{10};

std::string clock_text(Seconds time) {
  const auto seconds = static_cast<std::int64_t>(std::max(time.count(), 0.0));
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

}  // namespace

Progress::Progress(std::size_t tasks, std::optional<Seconds> budget)
    : total_(tasks), budget_(budget), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_terminal_) std::fputs(std::string(kClearLine).c_str(), stderr);
}

void Progress::announce(const std::string& line) const {
  fmt::print(stderr, "{}conform: {}\n", is_terminal_ ? kClearLine : "", printable(line));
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
    const auto filled = static_cast<std::size_t>(share * kBarWidth);
    fmt::print(stderr, "{}[{:.<{}}] {}", kClearLine, std::string(filled, '#'), kBarWidth, state);
  } else {
    fmt::print(stderr, "conform: {} (at {})\n", state, printable(op));
  }
}

}  // namespace conform
