#include "core/dims.h"

#include <algorithm>

namespace conform {

std::int64_t element_count(const Dims& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) count = saturating_product(count, size);
  return count;
}

Dims row_major_strides(const Dims& sizes) {
  Dims strides(sizes.size());
  std::int64_t stride = 1;
  for (std::size_t dim = sizes.size(); dim-- > 0;) {
    strides[dim] = stride;
    stride = saturating_product(stride, std::max<std::int64_t>(sizes[dim], 1));
  }
  return strides;
}

Dims storage_positions(const Dims& sizes, const Dims& strides, std::int64_t offset) {
  Dims positions(element_count(sizes), offset);
  if (positions.empty()) return positions;
  std::size_t block = 1;
  for (std::size_t dim = sizes.size(); dim-- > 0;) {
    const std::size_t end = block * sizes[dim];
    for (std::size_t i = block; i < end; ++i) positions[i] = positions[i - block] + strides[dim];
    block = end;
  }
  return positions;
}

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const std::int64_t dim : dims) text += (text.size() > 1 ? ", " : "") + std::to_string(dim);
  return text + "]";
}

}  // namespace conform
