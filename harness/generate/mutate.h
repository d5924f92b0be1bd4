#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"
#include "harness/generate/guess.h"

namespace conform {

/// Changes layouts, dtypes, values or equal sizes together: the arguments still suit each other.
Call mutate_in_step(Draw& draw, Call call);

/// Changes one argument with no regard for the others, in a way that may well be valid.
Call mutate_one_argument(Draw& draw, const Hints& hints, Call call);

/// Sizes of 1 satisfy most relations between arguments, whatever those are: tensors of one rank
/// with one element (a bias is a vector), and windows that neither pad nor skip. Now and then one
/// size is not 1.
Call with_unit_sizes(Draw& draw, const Hints& hints, Call call);

/// Gives a tensor, mostly one that the error message names, a rank or a size that it names too.
Call follow_a_hint(Draw& draw, const Hints& hints, Call call);

/// Puts a number or a word from a kernel's source, or a number beside it, where the kernel may have
/// been looking for it: into an argument, a size, a rank or the length of a list.
Call with_constant(Draw& draw, const Value& constant, Call call);

/// Changes one argument in a way that most operators should refuse.
Call break_one_argument(Draw& draw, const Hints& hints, Call call);

}  // namespace conform
