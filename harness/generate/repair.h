#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"
#include "harness/generate/hints.h"

// Changes that may get a refused call past the check that refused it.

namespace conform {

/// What suits tensors of one element.
std::int64_t unit_integer(const Parameter& parameter);

/// Sizes of 1 satisfy most relations between arguments, whatever those are: tensors of one rank
/// with one element (a bias is a vector), and windows that neither pad nor skip. Now and then one
/// size is not 1.
Call with_unit_sizes(Draw& draw, const Hints& hints, Call call);

/// Gives the arguments that the error names a dtype, rank or size that it names too, or makes them
/// fit the others. One check often covers several arguments, so they change together.
Call repaired(Draw& draw, const Hints& hints, Call call);

}  // namespace conform
