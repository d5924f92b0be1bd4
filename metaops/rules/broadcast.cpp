#include "metaops/rules/broadcast.h"

#include <algorithm>

#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

constexpr std::string_view kMismatch = "sizes cannot be broadcast";

/// Operands of one shape and one dense layout hand it on, whatever the strides of their size-1
/// dimensions say.
std::optional<Sizes> shared_strides(Context& context, const Operands& operands) {
  const TensorMeta& first = operands.front();
  const auto holds_for_all = [&](const auto& test) {
    Condition all = true;
    for (const TensorMeta* tensor : operands) all = all && test(*tensor);
    return context.guard(all);
  };
  if (!holds_for_all([&](const TensorMeta& t) { return equal(t.sizes, first.sizes); })) return {};
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    if (holds_for_all([&](const TensorMeta& t) { return is_contiguous(t, format); })) {
      return dense_strides(first.sizes, dim_order(first.rank(), format));
    }
  }
  if (holds_for_all([&](const TensorMeta& t) { return equal(t.strides, first.strides); }) &&
      is_dense(context, first)) {
    return first.strides;
  }
  return {};
}

Sizes result_strides(Context& context, const Operands& operands, const Sizes& sizes) {
  if (auto strides = shared_strides(context, operands)) return *std::move(strides);
  std::vector<Sizes> stride_lists;
  for (const TensorMeta* tensor : operands) {
    stride_lists.push_back(broadcast_strides(context, *tensor, sizes));
  }
  return dense_strides(sizes, dim_order(context, sizes, stride_lists));
}

}  // namespace

Sizes broadcast_sizes(Context& context, const Sizes& a, const Sizes& b) {
  Sizes sizes = concatenate(Sizes(std::max(a.size(), b.size()) - a.size(), 1), a);
  auto size = sizes.rbegin();
  for (auto other = b.rbegin(); other != b.rend(); ++other, ++size) {
    if (context.guard(*size == 1)) {
      *size = *other;
    } else {
      context.require(*other == 1 || *size == *other, kMismatch);
    }
  }
  return sizes;
}

void require_expandable(Context& context, const Sizes& sizes, const Sizes& target) {
  context.require(sizes.size() <= target.size(), kMismatch);
  const std::size_t added = target.size() - sizes.size();
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    context.require(sizes[dim] == 1 || sizes[dim] == target[added + dim], kMismatch);
  }
}

Sizes broadcast_strides(Context& context, const TensorMeta& tensor, const Sizes& sizes) {
  Sizes strides(sizes.size(), 0);
  const std::size_t added = sizes.size() - tensor.sizes.size();
  for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
    const bool repeats = context.guard(tensor.sizes[dim] == 1 && sizes[added + dim] != 1);
    if (!repeats) strides.at(added + dim) = tensor.strides[dim];
  }
  return strides;
}

Device pointwise_device(Context& context, const Operands& operands) {
  std::optional<Device> device;
  for (const TensorMeta* tensor : operands) {
    if (tensor->device.is_cpu() && tensor->rank() == 0) continue;
    context.require(!device || device == tensor->device, "tensors lie on different devices");
    device = tensor->device;
  }
  return device.value_or(Device{});
}

TensorMeta elementwise(Context& context, const Operands& operands, DType dtype) {
  Sizes sizes;
  for (const TensorMeta* tensor : operands) sizes = broadcast_sizes(context, sizes, tensor->sizes);
  const Device device = pointwise_device(context, operands);
  return allocate(context, sizes, result_strides(context, operands, sizes), dtype, device);
}

TensorMeta pointwise(Context& context, const Operands& operands, DType dtype) {
  std::vector<TensorMeta> inputs;
  inputs.reserve(std::ranges::size(operands));
  for (const TensorMeta* tensor : operands) inputs.push_back(converted(context, *tensor, dtype));
  return elementwise(context, inputs, dtype);
}

}  // namespace conform::metaops
