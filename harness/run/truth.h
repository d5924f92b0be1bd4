#pragma once

#include "harness/run/pairing.h"

namespace conform {

struct Comparison {
  std::vector<Mismatch> mismatches;
  std::optional<NoVerdict> gap;  ///< if values differ, and nothing can say which are right
};

/// It declines a program, a call that is too large, and an operator that it lacks.
Outcome run_oracle(const Call& call);

/// `compare`, for any pair. Where neither side gives error bounds and their values differ, the
/// oracle judges between them, or else further runs of the reference do (docs/tolerance.md).
Comparison compare_with_truth(Pairing& sides, const Call& call, const Outcome& subject,
                              const Outcome& reference);

}  // namespace conform
