#include "harness/edit/tensor_edits.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace conform {
namespace {

Dims strides_like(const TensorSpec& tensor, const Dims& sizes) {
  if (tensor.strides == row_major_strides(tensor.sizes)) return row_major_strides(sizes);
  Dims strides(sizes.size());
  std::int64_t old_extent = 1;
  std::int64_t new_extent = 1;
  for (const std::int64_t dim : dimension_order(tensor.sizes, tensor.strides)) {
    const std::int64_t stride = tensor.strides[dim];
    const bool takes_no_room = tensor.sizes[dim] <= 1 && sizes[dim] <= 1;
    if (stride == 0 || (takes_no_room && stride != old_extent)) {
      strides[dim] = stride;
      continue;
    }
    const bool is_stepped = stride % old_extent == 0;
    const std::int64_t padding = is_stepped || stride < old_extent ? 0 : 1;
    // The product saturates, and so must the sum.
    strides[dim] = std::min(saturating_product(new_extent, is_stepped ? stride / old_extent : 1),
                            INT64_MAX - padding) +
                   padding;
    old_extent = saturating_product(stride, std::max<std::int64_t>(tensor.sizes[dim], 1));
    new_extent = saturating_product(strides[dim], std::max<std::int64_t>(sizes[dim], 1));
  }
  return strides;
}

/// `shift` is added to each index before it wraps around the old size.
TensorSpec cut(const TensorSpec& tensor, const Dims& sizes, const Dims& shift) {
  TensorSpec result{tensor.dtype, sizes, strides_like(tensor, sizes), tensor.offset, tensor.device};
  result.gradient = tensor.gradient;
  const auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
  if (values == nullptr) result.data = tensor.data;
  // A sweep lists more values than the cap, and keeps them while it is cut down.
  const bool outgrows = result.numel() > std::max(kLargestDrawn, tensor.numel());
  if (values == nullptr || values->empty() || outgrows || !result.can_be_allocated()) return result;
  const Dims old_steps = row_major_strides(tensor.sizes);
  Dims sources{0};
  for (std::size_t dim = 0; dim < sizes.size() && result.numel() > 0; ++dim) {
    Dims offsets(sizes[dim]);
    for (std::int64_t i = 0; i < sizes[dim]; ++i)
      offsets[i] = (i + shift[dim]) % tensor.sizes[dim] * old_steps[dim];
    Dims longer;
    longer.reserve(sources.size() * offsets.size());
    for (const std::int64_t source : sources) {
      for (const std::int64_t offset : offsets) longer.push_back(source + offset);
    }
    sources = std::move(longer);
  }
  TensorSpec::Values picked(result.numel());
  for (std::size_t i = 0; i < picked.size(); ++i) picked[i] = (*values)[sources[i]];
  result.data = std::move(picked);
  return result;
}

}  // namespace

bool can_be_listed(const TensorSpec& tensor) {
  return tensor.numel() <= kLargestDrawn && tensor.storage_size() <= kLargestDrawn;
}

TensorSpec with_sizes(const TensorSpec& tensor, const Dims& sizes) {
  return cut(tensor, sizes, Dims(sizes.size()));
}

TensorSpec narrowed(const TensorSpec& tensor, std::size_t dim, std::int64_t start,
                    std::int64_t length) {
  Dims sizes = tensor.sizes;
  Dims shift(sizes.size());
  sizes[dim] = length;
  shift[dim] = start;
  if (start == 0 || tensor.numel() > kMaxSpelledOut || !can_be_listed(tensor))
    return cut(tensor, sizes, shift);
  // Seeded values go by position, so they would not come along.
  TensorSpec listed = tensor;
  listed.data = tensor.elements();
  return cut(listed, sizes, shift);
}

TensorSpec without_dim(const TensorSpec& tensor, std::size_t dim) {
  TensorSpec result = narrowed(tensor, dim, 0, 1);
  result.sizes.erase(result.sizes.begin() + dim);
  result.strides.erase(result.strides.begin() + dim);
  return result;
}

TensorSpec with_new_dim(const TensorSpec& tensor, std::size_t dim, std::int64_t size) {
  TensorSpec result = tensor;
  const std::int64_t stride =
      dim < tensor.sizes.size()
          ? saturating_product(tensor.strides[dim], std::max<std::int64_t>(tensor.sizes[dim], 1))
          : 1;
  result.sizes.insert(result.sizes.begin() + dim, 1);
  result.strides.insert(result.strides.begin() + dim, stride);
  return narrowed(result, dim, 0, size);
}

TensorSpec with_dtype(TensorSpec tensor, DType dtype) {
  tensor.dtype = dtype;
  if (!is_inexact(dtype)) tensor.gradient = Gradient::None;
  if (auto* values = std::get_if<TensorSpec::Values>(&tensor.data)) {
    for (Scalar& value : *values) value = nearest_element(dtype, value);
  } else if (auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) {
    fill->value = nearest_element(dtype, fill->value);
  }
  return tensor;
}

TensorSpec with_layout(TensorSpec tensor, const Dims& strides, std::int64_t offset) {
  // What the overlap hid must not come back to light.
  if (is_expanded(tensor) && can_be_listed(tensor) &&
      std::holds_alternative<TensorSpec::Values>(tensor.data)) {
    tensor.data = tensor.elements();
  }
  tensor.strides = strides;
  tensor.offset = offset;
  return tensor;
}

TensorSpec with_plain_layout(const TensorSpec& tensor) {
  return with_layout(tensor, row_major_strides(tensor.sizes));
}

Dims strides_in_order(const Dims& sizes, const Dims& innermost_first) {
  Dims strides(sizes.size());
  std::int64_t extent = 1;
  for (const std::int64_t dim : innermost_first) {
    strides[dim] = extent;
    extent = saturating_product(extent, std::max<std::int64_t>(sizes[dim], 1));
  }
  return strides;
}

Dims dimension_order(const Dims& sizes, const Dims& strides) {
  Dims order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::tuple(strides[a], sizes[a] > 1, b) < std::tuple(strides[b], sizes[b] > 1, a);
  });
  return order;
}

Dims channels_last_order(std::int64_t rank) {
  Dims order;
  if (rank > 1) order.push_back(1);
  for (std::int64_t dim = rank - 1; dim > 1; --dim) order.push_back(dim);
  if (rank > 0) order.push_back(0);
  return order;
}

bool is_expanded(const TensorSpec& tensor) {
  for (std::size_t dim = 0; dim < tensor.sizes.size(); ++dim) {
    if (tensor.sizes[dim] > 1 && tensor.strides[dim] == 0) return tensor.numel() > 0;
  }
  return false;
}

}  // namespace conform
