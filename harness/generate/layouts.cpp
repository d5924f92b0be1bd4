#include <algorithm>
#include <numeric>

#include "harness/edit/tensor_edits.h"
#include "harness/generate/draw.h"

namespace conform {

Dims Draw::any_order(std::int64_t rank) {
  Dims order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  switch (weighted({30, rank == 4 || rank == 5 ? 35 : 8, 12, 35})) {
    case 1:
      return channels_last_order(rank);
    case 2:
      if (rank > 1) std::swap(order[0], order[1]);
      return order;
    case 3:
      return permutation(rank);
    default:
      return order;
  }
}

TensorSpec Draw::laid_out_in_order(const TensorSpec& tensor, const Dims& order,
                                   int percent_irregular) {
  const bool stepped = chance(percent_irregular);
  const bool expanded = chance(percent_irregular / 2);
  const bool stray_units = chance(2 * percent_irregular);
  Dims strides(tensor.sizes.size());
  std::int64_t extent = 1;
  for (const std::int64_t dim : order) {
    const std::int64_t size = tensor.sizes[dim];
    if (expanded && chance(50)) continue;
    // Every other element of a longer dimension, or rows cut out of longer ones.
    if (stepped && chance(40)) extent = chance(50) ? 2 * extent : extent + 1;
    strides[dim] = size == 1 && stray_units ? between(0, 2 * extent + 2) : extent;
    extent *= std::max<std::int64_t>(size, 1);
  }
  const std::int64_t offset = chance(percent_irregular) ? between(1, 7) : 0;
  // Gaps must not take the storage past the cap.
  if (tensor.numel() <= kLargestDrawn &&
      !can_be_listed({tensor.dtype, tensor.sizes, strides, offset}))
    return with_layout(tensor, strides_in_order(tensor.sizes, order));
  return with_layout(tensor, strides, offset);
}

TensorSpec Draw::laid_out(const TensorSpec& tensor) {
  if (layout_mood_ == LayoutMood::Plain) return with_plain_layout(tensor);
  if (layout_mood_ == LayoutMood::Free) {
    return laid_out_in_order(tensor, any_order(tensor.rank()), 20);
  }
  if (shared_order_.empty()) shared_order_ = any_order(tensor.rank());
  if (std::ssize(shared_order_) != tensor.rank()) return with_plain_layout(tensor);
  return laid_out_in_order(tensor, shared_order_, 4);
}

TensorSpec Draw::laid_out_anew(const TensorSpec& tensor) {
  constexpr int kTries = 4;
  TensorSpec result = tensor;
  for (int i = 0; i < kTries && (result.strides == tensor.strides || result.has_plain_layout());
       ++i) {
    result = laid_out_in_order(tensor, any_order(tensor.rank()), 25);
  }
  return result;
}

}  // namespace conform
