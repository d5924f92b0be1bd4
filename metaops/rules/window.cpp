#include "metaops/rules/window.h"

#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {

Sizes per_dimension(Context& context, const Sizes& values, std::int64_t dims) {
  if (values.size() == 1) return Sizes(dims, values[0]);
  context.require(std::ssize(values) == dims,
                  "a list needs one value, or one for each spatial dimension");
  return values;
}

std::vector<Window> windows_of(Context& context, std::int64_t dims, const Sizes& kernel,
                               const Sizes& stride, const Sizes& padding, const Sizes& dilation) {
  context.require(all_at_least(stride, 1), "a stride is not positive");
  context.require(all_at_least(padding, 0), "the padding is negative");
  context.require(all_at_least(dilation, 1), "a dilation is not positive");
  std::vector<Window> windows;
  for (std::int64_t dim = 0; dim < dims; ++dim) {
    const auto of = [&](const Sizes& values) { return per_dimension(context, values, dims)[dim]; };
    windows.push_back({of(kernel), of(stride), of(padding), of(dilation)});
  }
  return windows;
}

Sizes image_sizes(Context& context, const TensorMeta& image, std::int64_t dims) {
  require_rank(context, image, dims + 1, dims + 2);
  const std::int64_t channel_dim = image.rank() - dims - 1;
  context.require(all_at_least(part(image.sizes, channel_dim, image.rank()), 1),
                  "only the batch may be empty");
  return part(image.sizes, channel_dim + 1, image.rank());
}

Sizes with_last_sizes(const TensorMeta& tensor, const Sizes& last) {
  return concatenate(part(tensor.sizes, 0, tensor.rank() - std::ssize(last)), last);
}

TensorMeta as_one_row(TensorMeta signal) {
  signal.strides.insert(signal.strides.end() - 1, signal.strides.back() * signal.sizes.back());
  signal.sizes.insert(signal.sizes.end() - 1, 1);
  return signal;
}

MemoryFormat image_format(Context& context, const TensorMeta& image, std::int64_t dims) {
  return image.rank() == dims + 2 ? suggested_format(context, image) : MemoryFormat::Contiguous;
}

}  // namespace conform::metaops
