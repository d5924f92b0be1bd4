#pragma once

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

/// Dimensions, from the one whose neighbours lie closest in memory to the outermost.
using DimOrder = std::vector<std::int64_t>;

/// A format that needs another rank rejects the call, and so does Preserve.
DimOrder dim_order(std::int64_t rank, MemoryFormat format);
/// The order that lists of strides agree on, with earlier lists having the first say. A zero stride
/// says nothing, and what nobody decides stays row-major.
DimOrder dim_order(Context& context, const Sizes& sizes, const std::vector<Sizes>& stride_lists);
/// Strides without gaps.
Sizes dense_strides(const Sizes& sizes, const DimOrder& order);

/// Whether it has the dense strides of that order, size-1 dimensions aside.
Condition is_dense_in(const TensorMeta& tensor, const DimOrder& order);
Condition is_contiguous(const TensorMeta& tensor, MemoryFormat format = MemoryFormat::Contiguous);
/// Without gaps or overlap, in some order of its dimensions.
bool is_dense(Context& context, const TensorMeta& tensor);
/// It has elements, and a zero stride makes some of them share a memory location.
Condition is_expanded(const TensorMeta& tensor);
/// Channels-last if the strides rise in that order, gaps or not; else Contiguous.
MemoryFormat suggested_format(Context& context, const TensorMeta& tensor);
/// The number of storage cells up to its last element, the offset included. It must not be empty.
Size storage_end(const TensorMeta& tensor);

/// A tensor with its own storage. Negative sizes, and more bytes than int64 counts, are rejected.
TensorMeta allocate(Context& context, const Sizes& sizes, const Sizes& strides, DType dtype,
                    Device device);
TensorMeta allocate(Context& context, const Sizes& sizes, DType dtype, Device device,
                    MemoryFormat format = MemoryFormat::Contiguous);
/// With the dtype and device of `model`.
TensorMeta allocate_as(Context& context, const TensorMeta& model, const Sizes& sizes,
                       MemoryFormat format = MemoryFormat::Contiguous);
/// With the sizes of `model` too. Preserve keeps the order of its strides, and closes any gaps.
TensorMeta allocate_like(Context& context, const TensorMeta& model,
                         MemoryFormat format = MemoryFormat::Preserve, const Options& options = {});
/// A copy of the whole storage, so with the same strides and offset, unless it was expanded.
TensorMeta clone_with_strides(Context& context, const TensorMeta& tensor);
/// The tensor itself if it has the dtype, else a converted copy.
TensorMeta converted(Context& context, const TensorMeta& tensor, DType dtype);
/// The tensor itself if it is contiguous in the format, else a copy that is.
TensorMeta made_contiguous(Context& context, const TensorMeta& tensor,
                           MemoryFormat format = MemoryFormat::Contiguous);

/// Another look at the storage of `base`.
TensorMeta view_of(const TensorMeta& base, Sizes sizes, Sizes strides);

}  // namespace conform::metaops
