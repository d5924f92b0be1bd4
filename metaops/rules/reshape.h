#pragma once

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

/// A view of part of one dimension. The range is not checked.
TensorMeta narrowed(TensorMeta tensor, std::int64_t dim, Size start, Size length);

/// A view of the same elements in row-major order, under other sizes, of which one may be -1.
/// Strides that allow none reject the call.
TensorMeta reshaped_view(Context& context, const TensorMeta& self, const Sizes& requested);

}  // namespace conform::metaops
