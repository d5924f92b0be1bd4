#include "harness/shrink/shrink.h"

#include <rapidcheck/Shrinkable.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/shrink/steps.h"
#include "harness/triage/complexity.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

struct Candidate {
  Call call;
  std::size_t step;  ///< the one that made it
};

/// One dtype may give way to a plainer one.
bool adds_a_trait(const Traits& before, const Call& call) {
  return std::ranges::any_of(traits_of(call), [&](const std::string& trait) {
    return !before.contains(trait) && !trait.starts_with("dtype:") && trait != kUnitStrides;
  });
}

std::vector<Candidate> simpler_by(std::size_t step, const Call& call) {
  const Complexity limit = complexity(call);
  const Traits traits = traits_of(call);
  std::vector<Candidate> simpler;
  for (Call& proposal : shrink_steps()[step](call)) {
    if (proposal != call && repeats_are_sound(proposal) && complexity(proposal) < limit &&
        !adds_a_trait(traits, proposal) &&
        std::ranges::count(simpler, proposal, &Candidate::call) == 0) {
      simpler.push_back({std::move(proposal), step});
    }
  }
  return simpler;
}

}  // namespace

Call shrink(const Call& call, const std::function<bool(const Call&)>& still_fails, int most_tries) {
  int tries_left = most_tries;
  // Goes on with the step that last worked, since those before it have only just failed.
  const auto candidates = [&](const Candidate& from) {
    const std::size_t count = shrink_steps().size();
    return rc::seq::mapcat(
        rc::seq::range(from.step, from.step + count), [&, from, count](std::size_t step) {
          return rc::seq::fromContainer(tries_left > 0 ? simpler_by(step % count, from.call)
                                                       : std::vector<Candidate>{});
        });
  };
  const auto tree = rc::shrinkable::shrinkRecur(Candidate{call, 0}, candidates);
  const auto is_progress = [&](const Candidate& candidate) {
    return tries_left-- > 0 && still_fails(candidate.call);
  };
  return rc::shrinkable::findLocalMin(tree, is_progress).first.call;
}

}  // namespace conform
