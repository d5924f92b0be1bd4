#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

// The last touches on a drawn call, which are the same for every operator.

/// Gives the operands, or a constructor's `dtype`, one of the dtypes that --dtype allows.
Call with_allowed_dtypes(Draw& draw, Call call);
/// Most tensors that are written lose an expanded layout, which nearly every kernel refuses.
Call with_writable_layouts(Draw& draw, Call call);
/// Passes an earlier tensor again, in the place of one of its sizes or of any.
Call with_repeated_tensor(Draw& draw, Call call);
/// Gives an element of an operand the value of a scalar argument, which may be a bound or a step.
Call with_scalar_as_element(Draw& draw, Call call);
/// Moves the call, or where both sides take labels some of its tensors, off the CPU.
Call with_devices(Draw& draw, const Call& call);
/// Grows one size past 2^31, if no tensor then overflows 64 bits.
Call with_huge_size(Draw& draw, const Call& call);

}  // namespace conform
