// How the generator finds a first valid call of an operator of which it knows only the schema.

#include "harness/edit/call_edits.h"
#include "harness/generate/generator.h"
#include "harness/generate/guess.h"
#include "harness/generate/mutate.h"
#include "harness/generate/repair.h"

namespace conform {

Drawn Generator::search(Draw& draw) {
  const Hints& hints = near_misses_.hints();
  if (near_misses_.empty() || draw.chance(25)) {
    Call guess = Guesser(draw, hints).call(drawn_schema_);
    if (draw.chance(50))
      guess = usable_or(guess, {with_unit_sizes(draw, hints, guess), Origin::Guessed}).call;
    return {std::move(guess), Origin::Guessed};
  }
  const auto [index, miss] = near_misses_.pick(draw);
  Call call = draw.chance(75) ? repaired(draw, miss.hints, miss.call)
                              : mutate_one_argument(draw, hints, miss.call);
  Drawn drawn = usable_or(miss.call, {std::move(call), Origin::OneChange});
  drawn.near_miss = index;
  return drawn;
}

void Generator::read_source(const Call& call) {
  if (!read_source_) return;
  const std::string constants = ": " + read_source_(call);
  in_source_.learn_from(constants);
  near_misses_.add_hints_from_source(constants);
}

void Generator::scout(Choices& choices) {
  constexpr int kMostTries = 3000;
  constexpr int kMostDeaths = 20;
  constexpr int kTriesIfEasy = 10;
  constexpr int kFurtherTries = 150;
  int deaths = 0;
  const auto try_one = [&](bool reads_source) {
    Draw draw(choices, options_);
    Drawn drawn = draw_unfinished(choices, draw);
    drawn.inputs = drawn.call = with_allowed_dtypes(draw, std::move(drawn.call));
    const Outcome outcome = ask_(drawn.call);
    if (outcome.status == Status::Missing || outcome.gap == Gap::OutOfTime ||
        outcome.hung_after > 0)
      return false;
    observe(drawn, outcome, /*subject_refused=*/false);
    if (outcome.status == Status::Crashed) return ++deaths < kMostDeaths;
    if (reads_source) read_source(drawn.call);
    return true;
  };
  int tries = 0;
  while (is_lost() && tries < kMostTries && try_one(tries++ == 0)) {
  }
  if (is_lost()) return;
  read_source(seeds_.empty() ? valid_.back() : seeds_.back());
  // A call that was hard to find is a corner, and a few cases would not get out of it.
  for (int left = tries > kTriesIfEasy ? kFurtherTries : 0; left > 0 && try_one(false);) --left;
}

}  // namespace conform
