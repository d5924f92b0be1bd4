#include "harness/run/truth.h"

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/run/measured_truth.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

std::optional<Outcome> oracles_outcome(const Call& call) {
  thread_local const std::unique_ptr<Implementation> kOracle = make_oracle();
  if (!kOracle->covers(*call.schema) ||
      largest_tensor(call) > kOracle->capabilities().most_elements)
    return std::nullopt;
  Outcome outcome = kOracle->run({call, {}, /*wants_values=*/true});
  return outcome.returned() ? std::optional(std::move(outcome)) : std::nullopt;
}

const Mismatch* about_an_element(const std::vector<Mismatch>& mismatches) {
  const auto found = std::ranges::find_if(
      mismatches, [](const Mismatch& mismatch) { return mismatch.place.element.has_value(); });
  return found == mismatches.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Mismatch> compare_with_truth(Pairing& sides, const Call& call, const Outcome& subject,
                                         const Outcome& reference) {
  const Aspects aspects = sides.aspects(call);
  std::vector<Mismatch> found = compare(call, subject, reference, aspects);
  if (about_an_element(found) == nullptr || sides.subject().gives_bounds ||
      sides.reference().gives_bounds)
    return found;
  if (const std::optional<Outcome> truth = oracles_outcome(call)) {
    found = compare(call, subject, reference, aspects, &*truth);
    const Mismatch* left = about_an_element(found);
    if (left == nullptr || left->place.truth) return found;
  }
  MeasuredTruth measured(call, reference,
                         [&](const Call& one) { return sides.ask_reference(one); });
  while (about_an_element(found) != nullptr && measured.measure_more())
    found = compare(call, subject, reference, aspects, &measured.outcome());
  return found;
}

}  // namespace conform
