#pragma once

#include "metaops/rules/dtypes.h"

namespace conform::metaops {

Sizes broadcast_sizes(Context& context, const Sizes& a, const Sizes& b);
/// Requires that a tensor of these sizes can be expanded to the target.
void require_expandable(Context& context, const Sizes& sizes, const Sizes& target);
/// The tensor's strides once it is broadcast to the sizes: zero where it repeats.
Sizes broadcast_strides(Context& context, const TensorMeta& tensor, const Sizes& sizes);

/// The one device of the operands, where 0-d CPU tensors yield to any other.
Device pointwise_device(Context& context, const Operands& operands);

/// The result of an elementwise kernel that reads its operands as they are. Their order decides
/// the strides.
TensorMeta elementwise(Context& context, const Operands& operands, DType dtype);
/// The same for one that first converts its operands to `dtype`, as most do. That closes their gaps
/// and undoes expansion, which can change the strides.
TensorMeta pointwise(Context& context, const Operands& operands, DType dtype);

}  // namespace conform::metaops
