#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace conform {

/// Sizes or strides, in elements.
using Dims = std::vector<std::int64_t>;

// These describe the tensors of a case. They are no rules for results: metaops and oracle each
// work those out alone.

/// The largest int64 where it overflows.
inline std::int64_t saturating_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}
/// It saturates too.
std::int64_t element_count(const Dims& sizes);
Dims row_major_strides(const Dims& sizes);
/// Where each element lies in the storage, in row-major order of the sizes.
Dims storage_positions(const Dims& sizes, const Dims& strides, std::int64_t offset);

/// "[2, 3]"
std::string to_string(const Dims& dims);

}  // namespace conform
