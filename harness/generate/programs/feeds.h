#pragma once

#include "harness/generate/programs/growth.h"

namespace conform {

// Ways to begin a program with calls that make the arguments of a drawn call, and then that call.
// It keeps its sizes and numbers, so one that is hard to make valid stays so. A growth on which one
// of these fails is of no more use.

/// A tensor or two of it become constants, views, casts, or the results of arithmetic or a write.
bool add_with_operands_made(Growth& growth, Call call);
/// One of its numbers is worked out from a size of its first argument.
bool add_with_a_size_as_number(Growth& growth, Call call);
/// It writes its second tensor into its first, and those become two parts of one.
bool add_with_overlapping_operands(Growth& growth, Call call);

}  // namespace conform
