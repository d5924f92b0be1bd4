#pragma once

#include <span>
#include <vector>

#include "core/call.h"

namespace conform {

/// Proposes calls that may be simpler in one respect. The shrinker drops those that are not.
using Step = std::vector<Call> (*)(const Call&);

/// Those that remove the most come first.
std::span<const Step> shrink_steps();

}  // namespace conform
