#pragma once

#include <span>
#include <vector>

#include "oracle/refusal.h"
#include "oracle/tensor/shape.h"

// Helpers for the flat vectors that hold a tensor's values.

namespace conform::oracle {

/// The `index`th run of `length` values.
template <typename T>
std::span<const T> lane_of(const std::vector<T>& values, int64_t index, int64_t length) {
  return std::span(values).subspan(index * length, length);
}

template <typename T>
std::vector<T> picked(const std::vector<T>& values, const Dims& positions) {
  std::vector<T> result;
  result.reserve(positions.size());
  for (const int64_t position : positions) result.push_back(values[position]);
  return result;
}

template <typename T>
void append(std::vector<T>& values, const std::vector<T>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

/// Rejects an index that is below `first`, or not below `end`.
inline void require_within(const Dims& indices, int64_t first, int64_t end) {
  for (const int64_t index : indices) {
    require(index >= first && index < end, "an index is out of range");
  }
}

/// Declines a call whose values take more steps than a case is worth: the product of these.
inline void require_affordable(const Dims& factors) {
  if (element_count(factors) > int64_t{1} << 25) decline("the values take too long to compute");
}

}  // namespace conform::oracle
