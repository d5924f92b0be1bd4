#pragma once

#include "harness/generate/draw.h"

// Integer tensors whose values suit the other arguments: offsets that are sorted and end at a
// tensor's length, lengths that add up to it, permutations, and indices within a size.

namespace conform {

/// The tensors that are named as such also get one integer dtype, and lengths that go together.
Call with_positions_anew(Draw& draw, Call call);

/// Only their values change, and only where sizes have changed since `parent`.
Call with_positions_in_step(Draw& draw, const Call& parent, Call call);

/// For a tensor whose name tells nothing.
void fill_with_positions(Draw& draw, const Call& call, TensorSpec& tensor);

}  // namespace conform
