#pragma once

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

/// For each dimension from the first: an index tensor, a mask over one or more, or None for all.
using IndexList = std::vector<OptionalTensor>;

bool is_mask(const TensorMeta& index);
void require_index_dtype(Context& context, const TensorMeta& index);
/// Whether indices are in range depends on data, except that none is for an empty dimension.
void require_indexable(Context& context, Size size, const Sizes& index_sizes);

/// `self[indices]` as the operands of an elementwise kernel. The first has the result's sizes and
/// open dimension, and the strides of `self` in the dimensions that are not indexed. The indices
/// follow, each lined up with it.
std::vector<TensorMeta> selection_operands(Context& context, const TensorMeta& self,
                                           const IndexList& indices);

}  // namespace conform::metaops
