#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"
#include "harness/generate/guess.h"

namespace conform {

/// Changes layouts, dtypes, values or equal sizes together: the arguments still suit each other.
Call mutate_in_step(Draw& draw, Call call);

/// Changes one argument with no regard for the others, in a way that may well be valid.
Call mutate_one_argument(Draw& draw, const Hints& hints, Call call);

/// Changes some of the sizes that are equal, since not all of those need be.
Call with_tie_loosened(Draw& draw, Call call);

/// Puts a number or a word from a kernel's source, or a number beside it, where the kernel may have
/// been looking for it: into an argument, a size, a rank or the length of a list.
Call with_constant(Draw& draw, const Value& constant, Call call);

/// Changes one argument in a way that most operators should refuse.
Call break_one_argument(Draw& draw, const Hints& hints, Call call);

}  // namespace conform
