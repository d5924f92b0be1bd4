#pragma once

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

/// The values, then int64 indices of the same layout.
Outputs with_indices(const TensorMeta& values);

/// The gradients that a backward's `output_mask` asks for, and None for the others.
Outputs masked(Context& context, const std::vector<bool>& mask, Outputs gradients);

}  // namespace conform::metaops
