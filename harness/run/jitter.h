#pragma once

#include "harness/run/pairing.h"

namespace conform {

/// The reference's outcome of a program, with a bound for each element: some times as far as it
/// moves when each call rounds a little otherwise. If that flips a comparison, a floor or an
/// argmax, the elements that depend on it may be anything.
Outcome truth_by_jitter(Pairing& sides, const Call& program, const Outcome& reference);

}  // namespace conform
