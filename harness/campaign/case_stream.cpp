#include "harness/campaign/case_stream.h"

#include <algorithm>

namespace conform {

void CaseStream::draw_ahead() {
  // A share of the cases so far, so that the search learns fast at first.
  constexpr std::int64_t kCasesForEachAhead = 5;
  constexpr std::int64_t kMostAhead = 96;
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
  const bool is_given = drawn_.front().origin == Origin::Given;
  for (const Drawn& drawn : drawn_) {
    if ((drawn.origin == Origin::Given) != is_given) break;
    calls.push_back(&drawn.call);
    if (static_cast<double>(calls.size()) >= affordable) break;
  }
  std::ranges::move(examiner_.begin(calls, !is_given), std::back_inserter(begun_));
}

CaseStream::Case CaseStream::take_one() {
  Drawn drawn = generator_.next(choices_);
  Verdict verdict = drawn.origin == Origin::Given ? examiner_.examine(drawn.call)
                                                  : examiner_.examine_thriftily(drawn.call);
  return {std::move(drawn), std::move(verdict)};
}

CaseStream::Case CaseStream::take_from_ahead() {
  if (drawn_.empty()) draw_ahead();
  if (begun_.empty()) run_ahead();
  Verdict verdict = examiner_.finish(drawn_.front().call, std::move(begun_.front()));
  Case taken{std::move(drawn_.front()), std::move(verdict)};
  drawn_.pop_front();
  begun_.pop_front();
  return taken;
}

CaseStream::Case CaseStream::next() {
  Case taken = examiner_.runs_ahead() ? take_from_ahead() : take_one();
  generator_.observe(taken.drawn, taken.verdict.reference, taken.verdict.subject_refused);
  ++examined_;
  return taken;
}

}  // namespace conform
