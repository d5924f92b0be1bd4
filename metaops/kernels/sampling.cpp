// Operators that read an image at other positions: grid sampling and upsampling.

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/forms.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

/// Checks the arguments that the forward and the backward share, and gives the forward's sizes.
Sizes sampled_sizes(Context& context, const TensorMeta& input, const TensorMeta& grid,
                    std::int64_t interpolation, std::int64_t padding) {
  require_rank(context, input, 4);
  require_rank(context, grid, 4);
  require_same_device(context, {input, grid});
  context.require(grid.size(0) == input.size(0), "input and grid differ in batch size");
  context.require(grid.size(3) == 2, "the grid must hold two coordinates for each position");
  context.require(input.size(2) > 0 && input.size(3) > 0, "the input has no pixels");
  context.require(interpolation >= 0 && interpolation <= 2, "the interpolation mode is unknown");
  context.require(padding >= 0 && padding <= 2, "the padding mode is unknown");
  return {input.size(0), input.size(1), grid.size(1), grid.size(2)};
}

TensorMeta grid_sampler_2d(Context& context, const TensorMeta& input, const TensorMeta& grid,
                           std::int64_t interpolation, std::int64_t padding) {
  const Sizes sizes = sampled_sizes(context, input, grid, interpolation, padding);
  context.require(product(sizes) == 0 || input.dtype == grid.dtype,
                  "tensors have different dtypes");
  require_kernel_unless(context, product(sizes) == 0, input.dtype, kFloats);
  return allocate_as(context, input, sizes);
}

Outputs grid_sampler_2d_backward(Context& context, const TensorMeta& grad_output,
                                 const TensorMeta& input, const TensorMeta& grid,
                                 std::int64_t interpolation, std::int64_t padding,
                                 bool /*align_corners*/, const std::vector<bool>& output_mask) {
  context.require(output_mask.size() == 2, "output_mask needs two flags");
  require_sizes(context, grad_output, sampled_sizes(context, input, grid, interpolation, padding));
  require_same_device(context, {input, grad_output});
  context.require(
      grad_output.is_empty() || (input.dtype == grid.dtype && input.dtype == grad_output.dtype),
      "tensors have different dtypes");
  require_kernel_unless(context, grad_output.is_empty(), input.dtype, kFloats);
  // The gradient of the grid is computed whatever the mask says.
  Outputs gradients{None{}, allocate_as(context, grid, grid.sizes)};
  if (output_mask[0]) gradients[0] = allocate_as(context, input, input.sizes);
  return gradients;
}

using ScaleFactors = std::optional<std::vector<double>>;

TensorMeta upsample_2d(Context& context, const TensorMeta& input,
                       const std::optional<Sizes>& output_size, const ScaleFactors& factors) {
  require_rank(context, input, 4);
  context.require(output_size.has_value() != factors.has_value(),
                  "exactly one of output_size and scale_factors is needed");
  context.require((factors ? factors->size() : output_size->size()) == 2,
                  "a size or a factor is needed for each spatial dimension");
  const Sizes plane =
      factors ? Sizes{scaled(input.size(2), (*factors)[0]), scaled(input.size(3), (*factors)[1])}
              : *output_size;
  context.require(all_at_least(concatenate(part(input.sizes, 1, 4), plane), 1),
                  "only the batch may be empty");
  require_kernel(input.dtype, {kFloats, DType::UInt8});
  return allocate_as(context, input, concatenate(part(input.sizes, 0, 2), plane),
                     suggested_format(context, input));
}

TensorMeta upsample_bilinear_2d(Context& context, const TensorMeta& input,
                                const std::optional<Sizes>& output_size, bool /*align_corners*/,
                                const ScaleFactors& factors) {
  return upsample_2d(context, input, output_size, factors);
}

}  // namespace

void add_sampling(KernelTable& table) {
  table.set("grid_sampler_2d", grid_sampler_2d);
  table.set("grid_sampler_2d.out", copying(grid_sampler_2d));
  table.set("grid_sampler_2d_backward", grid_sampler_2d_backward);
  table.set("grid_sampler_2d_backward.out", copying(grid_sampler_2d_backward));
  table.set("upsample_nearest2d.vec", upsample_2d);
  table.set("upsample_bilinear2d.vec", upsample_bilinear_2d);
}

}  // namespace conform::metaops
