// Look-ups in a table of rows.

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/selection.h"

namespace conform::metaops {
namespace {

TensorMeta embedding(Context& context, const TensorMeta& weight, const TensorMeta& indices) {
  require_rank(context, weight, 2);
  require_same_device(context, {weight, indices});
  require_index_dtype(context, indices);
  require_indexable(context, weight.size(0), indices.sizes);
  return allocate_as(context, weight, concatenate(indices.sizes, {weight.size(1)}));
}

TensorMeta embedding_backward(Context& context, const TensorMeta& grad_output,
                              const TensorMeta& indices, Size rows) {
  require_same_device(context, {grad_output, indices});
  require_index_dtype(context, indices);
  const Size width = grad_output.size(-1);
  context.require(grad_output.numel() == indices.numel() * width,
                  "the gradient needs a row for each index");
  return allocate_as(context, grad_output, {rows, width});
}

enum BagMode { kSum, kMean, kMax };

/// Plain sums go to a library, which needs no table of the bag of each index.
Condition is_plain_sum(const TensorMeta& weight, std::int64_t mode, const OptionalTensor& scales,
                       std::int64_t padding_index) {
  return mode == kSum && weight.dtype != DType::Float64 && padding_index < 0 &&
         weight.strides[1] == 1 && (scales ? scales->strides[0] == 1 : true);
}

Outputs embedding_bag(Context& context, const TensorMeta& weight, const TensorMeta& indices,
                      const TensorMeta& offsets, bool /*scale_grad_by_freq*/, std::int64_t mode,
                      bool /*sparse*/, const OptionalTensor& scales, bool include_last_offset,
                      std::int64_t padding_index) {
  require_rank(context, weight, 2);
  require_rank(context, indices, 1);
  require_rank(context, offsets, 1);
  require_same_device(context, {weight, indices, offsets});
  require_kernel(weight.dtype, kFloats);
  const DType index_dtype = promote(indices.dtype, offsets.dtype);
  require_index_dtype(context, converted(context, indices, index_dtype));
  context.require(mode >= kSum && mode <= kMax, "the mode is unknown");
  if (scales) {
    context.require(mode == kSum, "only sums take a weight for each index");
    require_alike(context, {weight, scales});
    require_sizes(context, *scales, indices.sizes);
  }
  const Sizes sizes{offsets.size(0) - (include_last_offset ? 1 : 0), weight.size(1)};
  // Without a bag, no index is read.
  require_indexable(context, weight.size(0), {indices.size(0), sizes[0]});
  const auto index_tensor = [&](const Sizes& of) {
    return allocate(context, of, index_dtype, weight.device);
  };
  const bool skips_table = context.guard(is_plain_sum(weight, mode, scales, padding_index));
  return {allocate_as(context, weight, sizes), index_tensor({skips_table ? 0 : indices.size(0)}),
          index_tensor({sizes[0]}), index_tensor(mode == kMax ? sizes : Sizes{sizes[0]})};
}

}  // namespace

void add_embedding(KernelTable& table) {
  table.set("embedding", embedding);
  table.set("embedding_dense_backward", embedding_backward);
  table.set("_embedding_bag", embedding_bag);
}

}  // namespace conform::metaops
