#include "fuzz/features.h"

#include <fmt/format.h>

#include "core/reach.h"
#include "core/text.h"
#include "harness/compare/symptom.h"
#include "harness/triage/traits.h"

namespace conform::fuzz {

Features features_of(const Call& call, const Verdict& verdict) {
  Features features{verdict.trail.branches};
  const auto add_outcome = [&](std::string_view side, const Outcome& outcome) {
    features.lasting.push_back(
        stable_hash(fmt::format("{} {} {}", side, static_cast<int>(outcome.status),
                                error_symptom(outcome.message, *call.schema))));
  };
  add_outcome("reference", verdict.reference);
  if (verdict.reference.returned()) add_outcome("subject", verdict.subject);
  for (const Evidence& evidence : verdict.evidence) {
    const Traits arguments = arguments_among(traits_of(call));
    features.lasting.push_back(stable_hash(
        fmt::format("{} {} {}", name(evidence.mismatch.kind), evidence.mismatch.symptom,
                    severity(evidence.mismatch.kind) == Severity::High ? arguments.size() : 0)));
  }
  if (!verdict.compared) return features;
  for (const auto& slot : call.tensors()) {
    const TensorSpec& tensor = *slot.spec;
    const std::string_view layout = name(layout_class(tensor.sizes, tensor.strides));
    features.passing.push_back(
        stable_hash(fmt::format("{} {} {}", slot.parameter->name, name(tensor.dtype), layout)));
    features.passing.push_back(
        stable_hash(fmt::format("{} {} {}", slot.parameter->name, tensor.rank(), layout)));
  }
  return features;
}

}  // namespace conform::fuzz
