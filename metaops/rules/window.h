#pragma once

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

/// A window that slides along one dimension.
struct Window {
  Size kernel;
  Size stride;
  Size padding;
  Size dilation;

  /// From its first tap to its last.
  Size span() const { return dilation * (kernel - 1) + 1; }
  /// The number of places that it takes in a dimension of that size; below 1 if it does not fit.
  Size positions(Size size) const { return (size + 2 * padding - span()) / stride + 1; }
};

/// A value for each spatial dimension, from a list that has them or has one for all.
Sizes per_dimension(Context& context, const Sizes& values, std::int64_t dims);

/// One for each spatial dimension. Strides and dilations must be positive, padding not negative.
std::vector<Window> windows_of(Context& context, std::int64_t dims, const Sizes& kernel,
                               const Sizes& stride, const Sizes& padding, const Sizes& dilation);

/// The last sizes of a batch of images, or of one alone. Only the batch may be empty.
Sizes image_sizes(Context& context, const TensorMeta& image, std::int64_t dims);

/// The sizes of the tensor with the last ones replaced.
Sizes with_last_sizes(const TensorMeta& tensor, const Sizes& last);

/// A signal, or a batch of them, viewed as images of one row.
TensorMeta as_one_row(TensorMeta signal);

/// What a batch suggests; an image alone has no channels-last format.
MemoryFormat image_format(Context& context, const TensorMeta& image, std::int64_t dims);

}  // namespace conform::metaops
