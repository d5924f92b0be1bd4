// Padding. A list of widths goes from the last dimension backwards, two to a dimension, and a
// negative width crops.

#include "metaops/kernels/families.h"
#include "metaops/rules/dtypes.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/window.h"

namespace conform::metaops {
namespace {

std::int64_t padded_dim(const TensorMeta& self, std::size_t width_index) {
  return self.rank() - 1 - static_cast<std::int64_t>(width_index / 2);
}

Sizes padded_sizes(const TensorMeta& self, const Sizes& widths) {
  Sizes sizes = self.sizes;
  for (std::size_t i = 0; i < widths.size(); ++i) sizes[padded_dim(self, i)] += widths[i];
  return sizes;
}

TensorMeta constant_pad(Context& context, const TensorMeta& self, const Sizes& widths,
                        const Scalar& value) {
  context.require(widths.size() % 2 == 0 && std::ssize(widths) <= 2 * self.rank(),
                  "two widths are needed for each padded dimension");
  TensorMeta cropped = self;
  Condition only_crops = true;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    cropped.sizes[padded_dim(self, i)] += min(widths[i], 0);
    only_crops = only_crops && widths[i] <= 0;
  }
  context.require(all_at_least(cropped.sizes, 0), "more is cropped than there is");
  if (context.guard(only_crops)) return allocate_like(context, cropped);
  TensorMeta result =
      allocate_as(context, self, padded_sizes(self, widths), suggested_format(context, self));
  require_fill_fits(context, value, result);
  return result;
}

enum class Border { Reflect, Replicate };

Kernel padding_image(std::int64_t dims, Border border) {
  return [dims, border](Context& context, const TensorMeta& self, const Sizes& widths) {
    image_sizes(context, self, dims);
    context.require(std::ssize(widths) == 2 * dims, "two widths are needed for each dimension");
    for (std::size_t i = 0; i < widths.size() && border == Border::Reflect; ++i) {
      context.require(widths[i] < self.sizes[padded_dim(self, i)],
                      "a reflection must be narrower than the input");
    }
    const Sizes sizes = padded_sizes(self, widths);
    const Sizes image = part(sizes, self.rank() - dims, self.rank());
    // A reflection may crop away all dimensions but one.
    context.require(
        border == Border::Reflect ? !equal(image, Sizes(dims, 0)) : all_at_least(image, 1),
        "the padded image is empty");
    require_kernel(self.dtype, kNumbers);
    return allocate_as(context, self, sizes, suggested_format(context, self));
  };
}

}  // namespace

void add_padding(KernelTable& table) {
  table.set("constant_pad_nd", constant_pad);
  table.set("reflection_pad1d", padding_image(1, Border::Reflect));
  table.set("reflection_pad2d", padding_image(2, Border::Reflect));
  table.set("reflection_pad3d", padding_image(3, Border::Reflect));
  table.set("replication_pad2d", padding_image(2, Border::Replicate));
  table.set("replication_pad3d", padding_image(3, Border::Replicate));
}

}  // namespace conform::metaops
