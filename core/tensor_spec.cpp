#include "core/tensor_spec.h"

#include <limits>

namespace conform {

TensorSpec TensorSpec::contiguous(DType dtype, const Dims& sizes) {
  return {.dtype = dtype, .sizes = sizes, .strides = row_major_strides(sizes)};
}

std::int64_t TensorSpec::storage_size() const {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  if (numel() == 0) return offset;
  std::int64_t last = offset;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    std::int64_t span = 0;
    if (__builtin_mul_overflow(sizes[dim] - 1, strides[dim], &span) ||
        __builtin_add_overflow(last, span, &last)) {
      return kLargest;
    }
  }
  return last == kLargest ? kLargest : last + 1;
}

bool TensorSpec::can_be_allocated() const {
  return numel() <= kMaxAllocated && storage_size() <= kMaxAllocated;
}

bool TensorSpec::has_plain_layout() const {
  return offset == 0 && strides == row_major_strides(sizes);
}

TensorSpec::Values TensorSpec::storage() const {
  const auto* fill = std::get_if<Fill>(&data);
  Values cells(storage_size(), nearest_element(dtype, fill != nullptr ? fill->value : 0));
  if (const auto* seed = std::get_if<Seed>(&data)) {
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      cells[i] = i < kSeedPeriod ? seeded_element(dtype, seed->number, i) : cells[i - kSeedPeriod];
    }
  } else if (const auto* values = std::get_if<Values>(&data)) {
    const Dims positions = storage_positions(sizes, strides, offset);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      cells[positions[i]] = nearest_element(dtype, values->at(i));
    }
  }
  return cells;
}

TensorSpec::Values TensorSpec::elements() const {
  const Values cells = storage();
  Values values;
  values.reserve(numel());
  for (const std::int64_t at : storage_positions(sizes, strides, offset)) {
    values.push_back(cells[at]);
  }
  return values;
}

Scalar seeded_element(DType dtype, std::int64_t seed, std::int64_t position) {
  const std::int64_t k = 1 + 12 * (position + seed % kSeedPeriod) % kSeedPeriod;
  if (dtype == DType::Bool) return k % 2 == 1;
  if (is_integer(dtype)) return 1 + k % 3;
  const double fraction = static_cast<double>(k) / 32;
  return nearest_element(dtype, std::complex(fraction, 1 - fraction));
}

}  // namespace conform
