#pragma once

#include <span>
#include <vector>

#include "oracle/tensor/tensor.h"

// What the batch, group and layer norms share.

namespace conform::oracle {

/// Of at least one exact sample, whether found in two passes or by Welford's updates.
struct Moments {
  explicit Moments(std::span<const Real> samples);

  Real mean;
  Real deviations;  ///< the sum of their squares
};

/// 1 / √(variance + eps)
Real inverse_deviation(const Real& variance, double eps);

/// (x − mean) · rstd · weight + bias, which a kernel may work out as x · scale + shift.
Real normalized(const Real& x, const Real& mean, const Real& rstd, const Real& weight,
                const Real& bias);

/// The one dtype of a norm's parameters and statistics: the input's, or float32 beside half
/// precision. It checks their device too.
DType parameter_dtype(const Tensor& input, const std::vector<OptionalTensor>& parameters);

/// The values of a weight or bias, or as many times the one that stands for its absence.
std::vector<Real> values_or(const OptionalTensor& parameter, int64_t count, double absent);

}  // namespace conform::oracle
