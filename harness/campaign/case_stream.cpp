#include "harness/campaign/case_stream.h"

#include <algorithm>

namespace conform {

void CaseStream::draw_ahead() {
  // A share of the cases so far, so that the search learns fast at first.
  constexpr std::int64_t kCasesForEachAhead = 5;
  constexpr std::int64_t kMostAhead = 48;
  const std::int64_t wanted =
      std::min({1 + examined_ / kCasesForEachAhead, kMostAhead, count_ - examined_});
  while (std::ssize(drawn_) < wanted) drawn_.push_back(generator_.next(choices_));
}

/// The clock decides only when cases run, never which are drawn.
void CaseStream::run_ahead() {
  // No longer than a deadline or Ctrl-C can wait.
  constexpr Seconds kLongestAhead{0.2};
  const double affordable =
      kLongestAhead / (Clock::now() - start_) * static_cast<double>(examined_);
  std::vector<const Call*> calls;
  for (const Drawn& drawn : drawn_) {
    calls.push_back(&drawn.call);
    if (static_cast<double>(calls.size()) >= affordable) break;
  }
  std::ranges::move(examiner_.run_ahead(calls), std::back_inserter(outcomes_));
}

CaseStream::Case CaseStream::next() {
  Drawn drawn;
  Outcome reference;
  if (examiner_.runs_ahead()) {
    if (drawn_.empty()) draw_ahead();
    if (outcomes_.empty()) run_ahead();
    drawn = std::move(drawn_.front());
    reference = std::move(outcomes_.front());
    drawn_.pop_front();
    outcomes_.pop_front();
  } else {
    drawn = generator_.next(choices_);
    reference = examiner_.ask_reference(drawn.call);
  }
  Verdict verdict = drawn.origin == Origin::Given
                        ? examiner_.examine(drawn.call, std::move(reference))
                        : examiner_.examine_thriftily(drawn.call, std::move(reference));
  generator_.observe(drawn, verdict.reference, verdict.subject_refused);
  ++examined_;
  return {std::move(drawn), std::move(verdict)};
}

}  // namespace conform
