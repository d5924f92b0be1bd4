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

/// Parts that are not finite count as zero.
double finite_magnitude(const Scalar& value);

/// The `rtol` of torch.testing.assert_close.
double usual_relative_tolerance(DType dtype);

/// How far a correct result may lie from the oracle's unrounded value (docs/tolerance.md).
double tolerance_around(double magnitude, double bound, DType dtype);

/// The first element outside the tolerance, of two results that agree in dtype and sizes. If one
/// side has error bounds they decide, and else there is none.
std::optional<ValueDifference> first_difference(const TensorResult& subject,
                                                const TensorResult& reference);
bool is_within_bounds(const TensorResult& result, const TensorResult& truth, std::int64_t element);

/// The result at that place, if it has values and they are floating or complex.
const TensorResult* inexact_result(const Outcome& outcome, const Place& place);
/// Of the element that is reported, at the scale of its result. Infinite if it is no inexact one.
double relative_error(const Evidence& evidence);
/// Whether that is a few roundings.
bool differs_in_last_digits(const Evidence& evidence);

/// What a comparison of two outcomes that returned cannot speak for.
std::optional<NoVerdict> part_left_out(const Outcome& subject, const Outcome& reference,
                                       bool wants_values);

struct ToleranceUse {
  double tolerance;
  double error;
};

/// Of the finite elements, the one whose error is the largest share of what the oracle allows it.
std::optional<ToleranceUse> closest_to_its_bound(const TensorResult& result,
                                                 const TensorResult& truth);

/// Whether the oracle's result has bounds for the elements of that one.
bool can_judge(const TensorResult& truth, const TensorResult& result);

/// Of the elements in which the two differ, and at least one is outside the oracle's bounds. The
/// first says which side is nearer, and of those that agree with it, they are farthest apart here.
std::optional<Ruling> worst_judged_difference(const TensorResult& subject,
                                              const TensorResult& reference,
                                              const TensorResult& truth);

}  // namespace conform
