#include "harness/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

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

void Progress::advance(const TaskResult& result) {
  ++done_;
  findings_ += result.findings.size();
  const Seconds elapsed = std::chrono::steady_clock::now() - start_;
  if (elapsed - last_shown_ < (is_terminal_ ? kBetweenRedraws : kBetweenLogLines)) return;
  last_shown_ = elapsed;
  Seconds left = elapsed * static_cast<double>(total_ - done_) / static_cast<double>(done_);
  if (budget_) left = std::min(left, *budget_ - elapsed);
  const std::string state =
      fmt::format("{}/{} checks, {} findings, {} left", done_, total_, findings_, clock_text(left));
  if (is_terminal_) {
    fmt::print(stderr, "{}[{:.<{}}] {}", kClearLine, std::string(kBarWidth * done_ / total_, '#'),
               kBarWidth, state);
  } else {
    fmt::print(stderr, "conform: {} (at {})\n", state, result.summary.op);
  }
}

}  // namespace conform
