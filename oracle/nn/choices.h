#pragma once

#include <vector>

#include "oracle/numbers/number.h"

// Bounds for what a correct kernel may do in more than one way.

namespace conform::oracle {

inline Int either(const Int& a, const Int& b) {
  return {a.value, a.known && b.known && a.value == b.value};
}
inline Complex either(const Complex& a, const Complex& b) {
  return {either(a.re, b.re), either(a.im, b.im)};
}

/// There is at least one candidate.
template <typename T>
T any_one_of(const std::vector<T>& candidates) {
  T result = candidates.front();
  for (std::size_t i = 1; i < candidates.size(); ++i) result = either(result, candidates[i]);
  return result;
}

/// The order decides what underflows and overflows on the way.
inline Real product_in_any_order(const Real& a, const Real& b, const Real& c) {
  return either(a * b * c, either(a * c * b, b * c * a));
}

/// For formulas that kernels rearrange, so that an infinity may or may not meet its opposite.
inline Real unknown_if_infinite(const Real& number) {
  return std::isinf(number.value) ? Real::unknown() : number;
}

}  // namespace conform::oracle
