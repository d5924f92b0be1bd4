#pragma once

#include "core/tensor_spec.h"

namespace conform {

/// The most elements, or storage, of a tensor in a drawn call. No edit lists the values of a larger
/// one, which a given call may have: they would take up to gigabytes.
inline constexpr std::int64_t kLargestDrawn = 1 << 15;

/// Its `elements()` and `storage()` are within `kLargestDrawn`.
bool can_be_listed(const TensorSpec& tensor);

// Each edit keeps as much of the rest as it can: the order and gaps of the layout, and the values.

/// Other sizes of the same rank. Listed values are cut off or repeated along each dimension.
TensorSpec with_sizes(const TensorSpec& tensor, const Dims& sizes);
/// Only `length` elements of one dimension, from `start`.
TensorSpec narrowed(const TensorSpec& tensor, std::size_t dim, std::int64_t start,
                    std::int64_t length);
/// Its first slice along the dimension.
TensorSpec without_dim(const TensorSpec& tensor, std::size_t dim);
TensorSpec with_new_dim(const TensorSpec& tensor, std::size_t dim, std::int64_t size);
TensorSpec with_dtype(TensorSpec tensor, DType dtype);
TensorSpec with_layout(TensorSpec tensor, const Dims& strides, std::int64_t offset = 0);
TensorSpec with_plain_layout(const TensorSpec& tensor);

/// Strides without gaps, for dimensions listed from the innermost outwards.
Dims strides_in_order(const Dims& sizes, const Dims& innermost_first);
/// A tensor's dimensions from the innermost outwards.
Dims dimension_order(const Dims& sizes, const Dims& strides);
Dims channels_last_order(std::int64_t rank);
/// Some of its elements share a place in the storage because a stride is zero.
bool is_expanded(const TensorSpec& tensor);

}  // namespace conform
