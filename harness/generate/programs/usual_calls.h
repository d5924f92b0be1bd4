#pragma once

#include "harness/generate/programs/growth.h"

namespace conform {

// The kinds of call that stand beside an operator in real programs. Each may be refused.

/// A call or a few on that tensor, of any of the kinds.
bool add_usual_calls(Growth& growth, const Held& x);

bool add_unary(Growth& g, const Held& x);
/// With a number, another tensor, a constant one, or a size.
bool add_binary(Growth& g, const Held& x);
bool add_write(Growth& g, const Held& x);
/// To a part of the tensor, and now and then from a copy of another part.
bool add_write_through_a_view(Growth& g, const Held& x);
/// Makes a tensor of these sizes from nothing.
bool add_constructor(Growth& g, DType dtype, const Dims& sizes);
/// One of its sizes, or what Python's arithmetic makes of that. It leaves room for a use.
bool add_number_from_size(Growth& g, const Held& x, bool may_be_float);
/// A copy of one part, which it names, and then a view of the part that lies one step beside it.
/// It leaves room for a write.
std::optional<SameAs> add_overlapping_parts(Growth& g, const Held& x);

}  // namespace conform
