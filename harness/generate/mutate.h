#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"
#include "harness/generate/guess.h"

namespace conform {

/// Changes layouts, dtypes, values or equal sizes together: the arguments still suit each other.
Call mutate_in_step(Draw& draw, Call call);

/// Changes one argument with no regard for the others, in a way that may well be valid.
Call mutate_one_argument(Draw& draw, const Hints& hints, Call call);

/// Gives one tensor a rank or a size that an error message has named, the latest ones first.
Call follow_a_hint(Draw& draw, const Hints& hints, Call call);

/// Changes one argument in a way that most operators should refuse.
Call break_one_argument(Draw& draw, const Hints& hints, Call call);

}  // namespace conform
