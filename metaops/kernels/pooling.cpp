// Average and max pooling, with fixed and with adaptive windows.

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/outputs.h"
#include "metaops/rules/window.h"

namespace conform::metaops {
namespace {

struct Pool {
  std::int64_t dims;
  Sizes kernel;
  Sizes stride;  ///< if empty, the kernel's size
  Sizes padding;
  Sizes dilation;
  bool ceil_mode;
};

Size pooled_size(Context& context, Size size, const Window& window, bool ceil_mode) {
  context.require(window.kernel > 0, "the kernel is empty");
  context.require(window.padding <= window.kernel / 2, "the padding is over half of the kernel");
  Size positions = window.positions(size);
  if (ceil_mode) {
    // A last window may reach past the end, if it starts before the padding there.
    positions = window.positions(size + window.stride - 1);
    positions = min(positions, ceil_divide(size + window.padding, window.stride));
  }
  context.require(positions > 0, "the window does not fit the input");
  return positions;
}

Sizes pooled_sizes(Context& context, const TensorMeta& self, const Pool& pool) {
  Sizes sizes = image_sizes(context, self, pool.dims);
  const std::vector<Window> windows =
      windows_of(context, pool.dims, pool.kernel, pool.stride.empty() ? pool.kernel : pool.stride,
                 pool.padding, pool.dilation);
  for (std::int64_t dim = 0; dim < pool.dims; ++dim) {
    sizes[dim] = pooled_size(context, sizes[dim], windows[dim], pool.ceil_mode);
  }
  return with_last_sizes(self, sizes);
}

TensorMeta pooled(Context& context, const TensorMeta& self, const Pool& pool) {
  return allocate_as(context, self, pooled_sizes(context, self, pool),
                     image_format(context, self, pool.dims));
}

TensorMeta gradient_of(Context& context, const TensorMeta& self, const TensorMeta& result,
                       const TensorMeta& grad_output) {
  require_alike(context, {self, grad_output});
  require_sizes(context, grad_output, result.sizes);
  return allocate_like(context, self, image_format(context, self, 2));
}

/// Pools a signal as an image of one row.
template <typename Pool2d>
TensorMeta pool_signal(Context& context, const TensorMeta& self, const Pool2d& pool_2d) {
  require_rank(context, self, 2, 3);
  TensorMeta result = pool_2d(as_one_row(self));
  result.sizes.erase(result.sizes.end() - 2);
  result.strides.erase(result.strides.end() - 2);
  return result;
}

using Divisor = std::optional<std::int64_t>;

TensorMeta avg_pool2d(Context& context, const TensorMeta& self, const Sizes& kernel,
                      const Sizes& stride, const Sizes& padding, bool ceil_mode,
                      bool /*count_include_pad*/, Divisor divisor) {
  context.require(divisor != 0, "the divisor is zero");
  require_kernel(self.dtype, {kFloats, DType::Int64});
  return pooled(context, self, {2, kernel, stride, padding, {1}, ceil_mode});
}

TensorMeta avg_pool2d_backward(Context& context, const TensorMeta& grad_output,
                               const TensorMeta& self, const Sizes& kernel, const Sizes& stride,
                               const Sizes& padding, bool ceil_mode, bool count_include_pad,
                               Divisor divisor) {
  const TensorMeta result =
      avg_pool2d(context, self, kernel, stride, padding, ceil_mode, count_include_pad, divisor);
  return gradient_of(context, self, result, grad_output);
}

TensorMeta avg_pool1d(Context& context, const TensorMeta& self, const Sizes& kernel,
                      const Sizes& stride, const Sizes& padding, bool ceil_mode) {
  const Size length = per_dimension(context, kernel, 1)[0];
  const Size step = stride.empty() ? length : per_dimension(context, stride, 1)[0];
  const Size margin = per_dimension(context, padding, 1)[0];
  return pool_signal(context, self, [&](const TensorMeta& image) {
    return avg_pool2d(context, image, {1, length}, {1, step}, {0, margin}, ceil_mode, true, {});
  });
}

TensorMeta avg_pool3d(Context& context, const TensorMeta& self, const Sizes& kernel,
                      const Sizes& stride, const Sizes& padding, bool ceil_mode,
                      bool /*count_include_pad*/, Divisor divisor) {
  context.require(divisor != 0, "the divisor is zero");
  require_kernel(self.dtype, {kWideFloats, DType::Int64});
  const Sizes sizes = pooled_sizes(context, self, {3, kernel, stride, padding, {1}, ceil_mode});
  for (std::int64_t dim = 0; dim < 3; ++dim) {
    context.require(self.size(dim - 3) >= per_dimension(context, kernel, 3)[dim],
                    "the kernel is larger than the input");
  }
  return allocate_as(context, self, sizes);
}

Outputs max_pool2d(Context& context, const TensorMeta& self, const Sizes& kernel,
                   const Sizes& stride, const Sizes& padding, const Sizes& dilation,
                   bool ceil_mode) {
  require_kernel(self.dtype, kReals);
  return with_indices(pooled(context, self, {2, kernel, stride, padding, dilation, ceil_mode}));
}

Outputs max_pool3d(Context& context, const TensorMeta& self, const Sizes& kernel,
                   const Sizes& stride, const Sizes& padding, const Sizes& dilation,
                   bool ceil_mode) {
  require_kernel(self.dtype, kReals);
  TensorMeta result = pooled(context, self, {3, kernel, stride, padding, dilation, ceil_mode});
  // Here even a volume without a batch stays channels-last.
  const DimOrder channels_last{0, 3, 2, 1};
  if (self.rank() == 4 && context.guard(!is_contiguous(self) && is_dense_in(self, channels_last))) {
    result.strides = dense_strides(result.sizes, channels_last);
  }
  return with_indices(result);
}

TensorMeta max_pool2d_backward(Context& context, const TensorMeta& grad_output,
                               const TensorMeta& self, const Sizes& kernel, const Sizes& stride,
                               const Sizes& padding, const Sizes& dilation, bool ceil_mode,
                               const TensorMeta& indices) {
  require_kernel(self.dtype, kFloats);
  const TensorMeta result =
      pooled(context, self, {2, kernel, stride, padding, dilation, ceil_mode});
  context.require(indices.dtype == DType::Int64, "the indices must be int64");
  require_same_device(context, {self, indices});
  require_sizes(context, indices, result.sizes);
  return gradient_of(context, self, result, grad_output);
}

/// Unlike the other pools, these take an image without channels.
void require_adaptive_input(Context& context, const TensorMeta& self, std::int64_t dims) {
  require_rank(context, self, dims + 1, dims + 2);
  context.require(all_at_least(part(self.sizes, self.rank() - dims, self.rank()), 1),
                  "the input has no pixels");
}

TensorMeta adaptive_avg_pool2d(Context& context, const TensorMeta& self, const Sizes& output_size) {
  require_adaptive_input(context, self, 2);
  context.require(output_size.size() == 2, "two output sizes are needed");
  TensorMeta result = allocate_as(context, self, with_last_sizes(self, output_size),
                                  image_format(context, self, 2));
  require_kernel_unless(context, result.is_empty(), self.dtype, kFloats);
  return result;
}

TensorMeta adaptive_avg_pool2d_backward(Context& context, const TensorMeta& grad_output,
                                        const TensorMeta& self) {
  require_adaptive_input(context, self, 2);
  require_rank(context, grad_output, self.rank());
  context.require(all_at_least(part(grad_output.sizes, 1, self.rank()), 1),
                  "only the batch may be empty");
  require_kernel(self.dtype, kFloats);
  const Sizes output_size{grad_output.size(-2), grad_output.size(-1)};
  return gradient_of(context, self, adaptive_avg_pool2d(context, self, output_size), grad_output);
}

TensorMeta adaptive_avg_pool1d(Context& context, const TensorMeta& self, const Sizes& output_size) {
  const Size length = per_dimension(context, output_size, 1)[0];
  return pool_signal(context, self, [&](const TensorMeta& image) {
    if (!context.guard(length == 1)) return adaptive_avg_pool2d(context, image, {1, length});
    // PyTorch takes this one as a mean, which has its own rules.
    context.require(is_inexact(image.dtype), "a mean needs an inexact dtype");
    return allocate_as(context, image, with_last_sizes(image, {1, 1}));
  });
}

TensorMeta adaptive_avg_pool3d(Context& context, const TensorMeta& self, const Sizes& output_size) {
  require_rank(context, self, 4, 5);
  context.require(all_at_least(part(self.sizes, 1, self.rank()), 1), "only the batch may be empty");
  context.require(output_size.size() == 3, "three output sizes are needed");
  require_kernel(self.dtype, kFloats);
  return allocate_as(context, self, with_last_sizes(self, output_size));
}

}  // namespace

void add_pooling(KernelTable& table) {
  table.set("avg_pool1d", avg_pool1d);
  table.set("avg_pool2d", avg_pool2d);
  table.set("avg_pool2d_backward", avg_pool2d_backward);
  table.set("avg_pool3d", avg_pool3d);
  table.set("max_pool2d_with_indices", max_pool2d);
  table.set("max_pool2d_with_indices_backward", max_pool2d_backward);
  table.set("max_pool3d_with_indices", max_pool3d);
  table.set("adaptive_avg_pool1d", adaptive_avg_pool1d);
  table.set("_adaptive_avg_pool2d", adaptive_avg_pool2d);
  table.set("_adaptive_avg_pool2d_backward", adaptive_avg_pool2d_backward);
  table.set("_adaptive_avg_pool3d", adaptive_avg_pool3d);
}

}  // namespace conform::metaops
