#pragma once

#include <array>

#include "core/call.h"

namespace conform {

/// Compared in order: traits, elements, dimensions, then how unusual the dtypes, layouts and
/// numbers are. Every step of the shrinker lowers it, so shrinking ends.
using Complexity = std::array<double, 6>;

Complexity complexity(const Call& call);

/// The dtypes to try in a dtype's place, the plainest first.
std::span<const DType> plain_dtypes();

}  // namespace conform
