#pragma once

#include "harness/run/pairing.h"

namespace conform {

/// Holds what a symbolic run claims for a resized call against the reference. `base` is the call
/// that was traced, on which both sides agree.
std::optional<Evidence> check_at_other_sizes(Pairing& sides, const Evidence& base,
                                             const Call& resized, const Outcome& claim);

}  // namespace conform
