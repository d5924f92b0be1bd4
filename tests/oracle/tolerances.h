#pragma once

#include <numeric>
#include <random>

#include "calls.h"

namespace conform::testing {

/// The rule of docs/tolerance.md, for the first element of a result.
inline bool admits(const TensorResult& reference, double got) {
  const FloatFormat format = float_format(reference.dtype);
  const double value = reals(reference).at(0);
  const double bound = bounds(reference).at(0);
  return std::abs(round_to(reference.dtype, got) - value) <=
         bound + format.unit_roundoff() * (std::abs(value) + bound) +
             format.smallest_subnormal() / 2;
}

inline double ulps_off(double value, DType dtype, int count) {
  const double stored = round_to(dtype, value);
  return stored + count * std::ldexp(2 * float_format(dtype).unit_roundoff(), std::ilogb(stored));
}

inline std::vector<double> draws(std::size_t count, DType dtype, double low, double high,
                                 unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) {
    value = round_to(dtype, std::uniform_real_distribution(low, high)(random));
  }
  return values;
}

inline TensorSpec holding(const std::vector<double>& values, DType dtype) {
  return floats({values.begin(), values.end()}, dtype);
}

inline double sum_in(DType accumulator, const std::vector<double>& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0, [&](double sum, double term) {
    return round_to(accumulator, sum + term);
  });
}

}  // namespace conform::testing
