#pragma once

#include "harness/run/pairing.h"

namespace conform {

/// `compare`, for any pair. Where neither side gives error bounds and their values differ, the
/// oracle judges between them, or else further runs of the reference do (docs/tolerance.md).
std::vector<Mismatch> compare_with_truth(Pairing& sides, const Call& call, const Outcome& subject,
                                         const Outcome& reference);

}  // namespace conform
