#pragma once

#include "harness/generate/programs/growth.h"

namespace conform {

// Variations of a program that was worth running.

inline constexpr std::int64_t kLargestInput = 1 << 12;

enum class Change { Inputs, OneArgument, Constants, Ending };

/// Without sizes of 0 and 1, on which most wrong programs are right. Children would inherit them.
Call filled_out(Draw& draw, const Call& program);

/// Gives an empty growth the parent's inputs and calls with that change. For another ending, it
/// leaves out the last calls.
bool add_changed(Growth& growth, const Call& parent, Change change);

}  // namespace conform
