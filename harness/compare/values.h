#pragma once

#include <optional>

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

struct ValueDifference {
  std::int64_t element;
  double tolerance;
  Scalar subject;
  Scalar reference;
};

/// How far a correct result may lie from the oracle's unrounded value (docs/tolerance.md).
double tolerance_around(double magnitude, double bound, DType dtype);

/// The first element outside the tolerance, of two results that agree in dtype and sizes. If one
/// side has error bounds they decide. If none has, the tolerance is that of torch.testing for the
/// coarsest dtype in the call, relative to the largest number in it, since terms may have
/// cancelled.
std::optional<ValueDifference> first_difference(const TensorResult& subject,
                                                const TensorResult& reference, const Call& call);

}  // namespace conform
