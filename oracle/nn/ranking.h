#pragma once

#include <algorithm>
#include <vector>

#include "oracle/numbers/number.h"

// The order of sorting and pooling: NaN is above every number, and the two zeros are equal.

namespace conform::oracle {

inline bool ranks_below(const Int& a, const Int& b) { return a.value < b.value; }
inline bool ranks_below(const Real& a, const Real& b) {
  return a.value < b.value || (std::isnan(b.value) && !std::isnan(a.value));
}

template <typename T>
bool is_tied(const T& a, const T& b) {
  return !ranks_below(a, b) && !ranks_below(b, a);
}

/// The first of the largest among at least one number. With a tie, a kernel may name another.
template <typename T>
Int position_of_largest(const std::vector<T>& numbers) {
  const auto largest = std::max_element(numbers.begin(), numbers.end(),
                                        [](const T& a, const T& b) { return ranks_below(a, b); });
  const bool is_alone = std::none_of(largest + 1, numbers.end(),
                                     [&](const T& other) { return is_tied(other, *largest); });
  return {largest - numbers.begin(), is_alone};
}

}  // namespace conform::oracle
