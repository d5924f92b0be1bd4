#include "harness/campaign/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/compare/symptom.h"

namespace conform {
namespace {

constexpr std::int64_t kMostHangs = 2;
constexpr std::int64_t kMissingInARow = 40;

}  // namespace

void Tally::count(const Verdict& verdict) {
  ++summary_.cases;
  summary_.valid += verdict.reference.returned() ? 1 : 0;
  summary_.compared += verdict.compared ? 1 : 0;
  missing_ += verdict.reference.status == Status::Missing ? 1 : 0;
  if (verdict.declined) {
    ++summary_.declined;
    if (summary_.compared == 0 && verdict.reference.returned()) note(declines_, *verdict.declined);
  }
  if (summary_.valid == 0) note(errors_, verdict.reference.message);
  hangs_ += std::ranges::count_if(verdict.evidence,
                                  [](const Evidence& one) { return is_hang(one.mismatch); });
}

std::optional<std::string> Tally::reason_to_stop() const {
  if (hangs_ >= kMostHangs) return fmt::format("stopped after {} cases hung", hangs_);
  if (missing_ >= kMissingInARow && missing_ == summary_.cases) {
    return fmt::format("{} has no kernel for it", task_.pair.reference);
  }
  return std::nullopt;
}

void Tally::note(Messages& messages, const std::string& message) const {
  Seen& seen = messages[error_symptom(message, *task_.schema)];
  if (seen.count++ == 0) seen.example = message;
}

std::string Tally::commonest(const Messages& messages) {
  return std::ranges::max_element(messages, {},
                                  [](const auto& entry) { return entry.second.count; })
      ->second.example;
}

OpSummary Tally::summary() const {
  OpSummary summary = summary_;
  if (summary.cases == 0) {
    summary.status = Coverage::Skipped;
    summary.reason = "the run ended before its turn";
  } else if (summary.valid == 0) {
    summary.status = Coverage::Unreached;
    summary.reason = 2 * missing_ > summary.cases
                         ? fmt::format("{} has no kernel for dense tensors: {}",
                                       task_.pair.reference, commonest(errors_))
                         : fmt::format(
                               "{} accepted no case; to give it an example, put a case file "
                               "of a valid call in a folder and pass --corpus FOLDER. The "
                               "commonest error: {}",
                               task_.pair.reference, commonest(errors_));
  } else if (const auto stopped = reason_to_stop()) {
    summary.reason = *stopped;
  } else if (summary.compared == 0 && !declines_.empty()) {
    summary.reason =
        fmt::format("{} gave no verdict: {}", task_.pair.subject, commonest(declines_));
  }
  return summary;
}

}  // namespace conform
