#pragma once

#include <optional>

#include "core/finding.h"

namespace conform {

struct ValueDifference {
  std::int64_t element;
  double tolerance;
  Scalar subject;
  Scalar reference;
};

/// The oracle's word on an element in which two other sides differ.
struct Ruling {
  ValueDifference difference;
  Scalar truth;
  std::optional<Side> nearer;  ///< absent if they are equally far
};

/// Of a result that has values, in row-major order.
Scalar element_at(const TensorResult& tensor, std::int64_t index);

/// The `rtol` of torch.testing.assert_close.
double usual_relative_tolerance(DType dtype);

/// How far a correct result may lie from the oracle's unrounded value (docs/tolerance.md).
double tolerance_around(double magnitude, double bound, DType dtype);

/// The first element outside the tolerance, of two results that agree in dtype and sizes. If one
/// side has error bounds they decide. If none has, the tolerance is that of torch.testing for the
/// coarsest dtype in the call, relative to the largest number in it, since terms may have
/// cancelled.
std::optional<ValueDifference> first_difference(const TensorResult& subject,
                                                const TensorResult& reference, const Call& call);

struct ToleranceUse {
  double tolerance;
  double error;
};

/// Of the finite elements, the one whose error is the largest share of what the oracle allows it.
std::optional<ToleranceUse> closest_to_its_bound(const TensorResult& result,
                                                 const TensorResult& truth);

/// Whether the oracle's result has bounds for the elements of that one.
bool can_judge(const TensorResult& truth, const TensorResult& result);

/// The first element in which the two differ, and at least one is outside the oracle's bounds.
std::optional<Ruling> first_judged_difference(const TensorResult& subject,
                                              const TensorResult& reference,
                                              const TensorResult& truth);

}  // namespace conform
