// How the generator chooses a signature for a side that compiles, and stays on it.

#include <algorithm>
#include <map>

#include "harness/edit/call_edits.h"
#include "harness/generate/finish.h"
#include "harness/generate/generator.h"

namespace conform {
namespace {

bool has_elements(const Outcome& outcome) {
  return std::ranges::any_of(outcome.results, [](const Result& result) {
    const auto* tensor = std::get_if<TensorResult>(&result);
    return tensor != nullptr && element_count(tensor->sizes) > 0;
  });
}

}  // namespace

/// Of many draws, the valid one that is least like those before it.
Drawn Generator::draw_new_signature(Choices& choices) {
  constexpr int kCandidates = 100;
  stay_.reset();
  std::optional<Drawn> last;
  // Such as a sum over nothing, which a kernel's loop may never write.
  const bool seeks_values_from_nothing = choices.chance(16);
  for (int i = 0, best = -1; i < kCandidates; ++i) {
    last = draw_anew(choices);
    // An empty tensor has no values to compare, which would waste the signature.
    const bool is_empty = has_empty_tensor(last->call);
    const int novelty = novelty_.of(last->call) / (is_empty ? 2 : 1);
    const bool may_be_sought =
        seeks_values_from_nothing && is_empty && last->origin == Origin::Family;
    if (novelty <= best && !may_be_sought) continue;
    const Outcome outcome = ask_(last->call);
    if (outcome.status == Status::Crashed) {
      stay_.reset();
      break;
    }
    observe(*last, outcome, /*subject_refused=*/false);
    const bool is_sought = may_be_sought && has_elements(outcome);
    if (!outcome.returned() || (novelty <= best && !is_sought)) continue;
    best = novelty;
    stay_ = Stay{{last->call, last->origin}};
    if (is_sought) break;
  }
  if (!stay_) return {std::move(last->call), last->origin};
  novelty_.add(stay_->drawn.call);
  return stay_->drawn;
}

Drawn Generator::draw_same_signature(Choices& choices) {
  // Where the compiled code does not admit other sizes, each change of them is paid for in full.
  constexpr std::int64_t kSizesPerSignature = 3;
  const std::int64_t period = options_.cases_per_signature / kSizesPerSignature + 1;
  Draw draw(choices, options_);
  Call& call = stay_->drawn.call;
  if (stay_->cases++ % period == 0 && !stay_->is_refused) {
    if (Call resized = with_other_sizes(draw, call); ask_(resized).returned()) call = resized;
  }
  return {with_other_values(draw, call), stay_->drawn.origin};
}

std::vector<Drawn> Generator::candidates_for(Choices& choices, Aim aim) {
  constexpr int kCandidates = 12;
  using Merit = std::pair<int, int>;
  std::multimap<Merit, Drawn, std::greater<>> ranked;
  for (int i = 0; i < kCandidates; ++i) {
    Draw draw(choices, options_);
    Drawn drawn = draw_unfinished(choices, draw);
    // The search must see what becomes of its own calls.
    if (!is_lost()) {
      const Origin least = aim == Aim::Refused ? Origin::Broken : Origin::InStep;
      Call call = aimed(draw, aim, drawn.origin == Origin::Family, drawn.call);
      if (call != drawn.call)
        drawn = usable_or(drawn.call, {std::move(call), std::max(drawn.origin, least)});
    }
    drawn.call = with_allowed_dtypes(draw, std::move(drawn.call));
    // A call that was broken on purpose is always new, and seldom valid.
    const bool is_suspect = drawn.origin == Origin::Broken && aim != Aim::Refused;
    const int novelty = is_suspect || aim == Aim::Refused ? 0 : novelty_.of(drawn.call);
    const Merit merit{fitness_for(aim, drawn.call), novelty};
    ranked.emplace(merit, std::move(drawn));
  }
  std::vector<Drawn> candidates;
  for (auto& entry : ranked) candidates.push_back(std::move(entry.second));
  return candidates;
}

/// The reference is asked only until it agrees with the aim, which is mostly at once.
Drawn Generator::draw_aimed(Choices& choices) {
  constexpr int kRounds = 6;
  stay_.reset();
  const Aim first_aim = draw_aim(choices);
  std::optional<Drawn> last;
  for (int round = 0; round < kRounds; ++round) {
    // Some operators refuse nothing, and some every call that is long or empty.
    const Aim aim = round < 2 && !is_lost() ? first_aim : Aim::Any;
    for (Drawn& candidate : candidates_for(choices, aim)) {
      // The first round settles for nothing less than the aim.
      if (round == 0 && !is_lost() && !meets(aim, candidate.call)) break;
      Draw draw(choices, options_);
      last = finish(draw, std::move(candidate));
      const Outcome outcome = ask_(last->call);
      if (outcome.status == Status::Crashed) return {std::move(last->call), last->origin};
      observe(*last, outcome, /*subject_refused=*/false);
      if (aim == Aim::Refused ? outcome.status == Status::Rejected : outcome.returned()) {
        // Other values would add nothing to a call that is refused or has none.
        if (aim == Aim::Refused || has_empty_tensor(*last->inputs))
          return {std::move(last->call), last->origin};
        novelty_.add(*last->inputs);
        stay_ = Stay{{std::move(last->call), last->origin}};
        return stay_->drawn;
      }
      if (aim != Aim::Refused && !is_lost()) novelty_.add_refused(*last->inputs);
    }
  }
  stay_ = Stay{{std::move(last->call), last->origin}};
  return stay_->drawn;
}

/// Value sets are dealt like cards, so that the few cases of a signature have different ones.
Drawn Generator::draw_next_values(Choices& choices) {
  ++stay_->cases;
  Draw draw(choices, options_);
  // A compiler calls a custom operator's kernel as it is, so no values take it down another path.
  if (options_.is_custom)
    return {with_value_set(draw, ValueSet::Usual, stay_->drawn.call), stay_->drawn.origin};
  std::vector<ValueSet>& unused = stay_->unused_value_sets;
  if (unused.empty()) unused.assign(std::begin(kValueSets), std::end(kValueSets));
  std::swap(unused[choices.below(unused.size())], unused.back());
  const ValueSet set = unused.back();
  unused.pop_back();
  return {with_value_set(draw, set, stay_->drawn.call), stay_->drawn.origin};
}

}  // namespace conform
