#include "harness/generate/programs/children.h"

#include "harness/edit/call_edits.h"
#include "harness/generate/mutate.h"
#include "harness/generate/value_sets.h"

namespace conform {

Call filled_out(Draw& draw, const Call& program) {
  Call full = program;
  for (const std::int64_t size : {0, 1})
    full = with_size_replaced(full, size, draw.between(2, 5), Follow::Nothing);
  return full == program ? full : with_value_set(draw, ValueSet::Usual, std::move(full));
}

bool add_changed(Growth& growth, const Call& parent, Change change) {
  Draw& draw = growth.draw;
  const Program changed =
      program_of(change == Change::Inputs        ? mutate_in_step(draw, parent)
                 : change == Change::OneArgument ? mutate_one_argument(draw, {}, parent)
                                                 : parent);
  for (const TensorSpec& input : changed.inputs) {
    if (input.numel() > kLargestInput) return false;
    growth.add_input(input);
  }
  const std::size_t kept =
      change == Change::Ending ? draw.between(1, std::ssize(changed.calls)) : changed.calls.size();
  return std::ranges::all_of(std::span(changed.calls).first(kept), [&](const Call& call) {
    // Its numbers are for the strides that its tensor had.
    if (change != Change::Ending && call.op().starts_with("aten::as_strided")) return false;
    return (change == Change::Constants && draw.chance(60) && add_altered(growth, call)) ||
           growth.add(call);
  });
}

}  // namespace conform
