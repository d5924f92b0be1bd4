#pragma once

#include <cfloat>
#include <span>
#include <vector>

#include "oracle/nn/lanes.h"
#include "oracle/numbers/matrix.h"

namespace conform::oracle {

/// Processors' bfloat16 dot products read a subnormal number as zero.
inline std::vector<Real> maybe_flushed(std::span<const Real> numbers) {
  std::vector<Real> result;
  for (const Real& number : numbers) {
    const double size = std::abs(number.value);
    result.push_back(size < FLT_MIN ? number.widened(size) : number);
  }
  return result;
}

/// They flush subnormal terms and partial sums too.
inline void allow_flushing(std::vector<Real>& sums, int64_t terms, DType dtype) {
  if (dtype != DType::BFloat16) return;
  for (Real& sum : sums) sum = sum.widened(static_cast<double>(terms) * FLT_MIN);
}

/// `matrix_product` as kernels do it for this dtype.
template <typename T>
std::vector<T> dot_products(DType dtype, std::span<const T> left, std::span<const T> right,
                            const ProductShape& shape, std::span<const T> addend = {}) {
  require_affordable({shape.rows, shape.inner, shape.columns});
  if constexpr (std::is_same_v<T, Real>) {
    if (dtype == DType::BFloat16) {
      std::vector<Real> sums =
          matrix_product<Real>(maybe_flushed(left), maybe_flushed(right), shape, addend);
      allow_flushing(sums, shape.inner + 1, dtype);
      return sums;
    }
  }
  return matrix_product(left, right, shape, addend);
}

}  // namespace conform::oracle
