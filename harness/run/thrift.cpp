#include "harness/run/thrift.h"

#include <algorithm>

#include "harness/compare/symptom.h"

namespace conform {

Thrift::Thrift(const Capabilities& subject, const Capabilities& reference)
    : spares_refusals_(subject.compiles ||
                       (!subject.holds_data && subject.usual_cases < reference.usual_cases)),
      samples_modes_(subject.modes_share_kernels) {}

Effort Thrift::effort_for(const Call& call, const Outcome& reference) {
  if (spares_refusals_ && is_common_refusal(call, reference)) return Effort::Nothing;
  return samples_modes_ && !is_due_in_every_mode() ? Effort::FirstMode : Effort::EveryMode;
}

bool Thrift::is_common_refusal(const Call& call, const Outcome& reference) {
  constexpr int kAlwaysTried = 8;
  constexpr int kThenOneIn = 4;
  if (!reference.refused()) return false;
  const int seen = ++refusals_[error_symptom(reference.message, *call.schema)];
  return seen > kAlwaysTried && seen % kThenOneIn != 0;
}

bool Thrift::is_due_in_every_mode() {
  constexpr std::int64_t kCasesForEachStep = 250;
  constexpr std::int64_t kLongestPeriod = 32;
  ++cases_;
  return cases_ % std::clamp<std::int64_t>(cases_ / kCasesForEachStep, 1, kLongestPeriod) == 0;
}

}  // namespace conform
