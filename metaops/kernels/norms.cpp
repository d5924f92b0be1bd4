// Batch, layer and group normalization.

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/outputs.h"

namespace conform::metaops {
namespace {

constexpr std::string_view kNeedsWeight = "statistics wider than the input need a weight";

/// The dtype of parameters and statistics: the input's, or float32 beside half precision.
DType parameter_dtype(Context& context, const TensorMeta& input, const Operands& parameters) {
  if (parameters.begin() == parameters.end()) return input.dtype;
  require_alike(context, parameters);
  require_same_device(context, {input, parameters.front()});
  const DType dtype = parameters.front().dtype;
  context.require(dtype == input.dtype || dtype == compute_dtype(input.dtype),
                  "the parameters' dtype does not go with the input's");
  return dtype;
}

void require_each_sized(Context& context, const Operands& tensors, const Sizes& sizes) {
  for (const TensorMeta* tensor : tensors) require_sizes(context, *tensor, sizes);
}

Outputs with_statistics(Context& context, const TensorMeta& result, const Sizes& sizes,
                        DType dtype) {
  const TensorMeta statistic = allocate(context, sizes, dtype, result.device);
  return {result, statistic, statistic};
}

MemoryFormat batch_norm_format(Context& context, const TensorMeta& input,
                               const Operands& parameters) {
  Condition all_contiguous = true;
  for (const TensorMeta* tensor : parameters)
    all_contiguous = all_contiguous && is_contiguous(*tensor);
  for (const MemoryFormat format :
       {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d}) {
    if (context.guard(all_contiguous && is_contiguous(input, format))) return format;
  }
  return suggested_format(context, input);
}

Outputs batch_norm(Context& context, const TensorMeta& input, const OptionalTensor& weight,
                   const OptionalTensor& bias, const OptionalTensor& running_mean,
                   const OptionalTensor& running_var, bool training) {
  const Operands parameters{weight, bias, running_mean, running_var};
  const Size channels = input.size(1);
  require_kernel(input.dtype, kFloats);
  require_each_sized(context, parameters, {channels});
  context.require(training || (running_mean && running_var), "evaluation needs running statistics");
  context.require(!training || !input.is_empty(), "an empty batch has no statistics");
  const TensorMeta result =
      allocate_like(context, input, batch_norm_format(context, input, parameters));
  return with_statistics(context, result, {training ? channels : 0},
                         parameter_dtype(context, input, parameters));
}

Outputs batch_norm_without_stats(Context& context, const TensorMeta& input,
                                 const OptionalTensor& weight, const OptionalTensor& bias,
                                 bool training) {
  return batch_norm(context, input, weight, bias, std::nullopt, std::nullopt, training);
}

Outputs batch_norm_in_evaluation(Context& context, const TensorMeta& input,
                                 const OptionalTensor& weight, const OptionalTensor& bias,
                                 const TensorMeta& running_mean, const TensorMeta& running_var) {
  return batch_norm(context, input, weight, bias, running_mean, running_var, false);
}

/// The sizes of the dimensions that are not normalized.
Sizes layer_batch(Context& context, const TensorMeta& input, const Sizes& shape,
                  const Operands& parameters) {
  const std::int64_t batch_dims = input.rank() - std::ssize(shape);
  context.require(!shape.empty() && batch_dims >= 0, "the normalized shape has the wrong length");
  Sizes batch = part(input.sizes, 0, batch_dims);
  require_sizes(context, input, concatenate(batch, shape));
  require_each_sized(context, parameters, shape);
  return batch;
}

Outputs layer_norm(Context& context, const TensorMeta& input, const Sizes& shape,
                   const OptionalTensor& weight, const OptionalTensor& bias) {
  require_kernel(input.dtype, kFloats);
  Sizes statistics = layer_batch(context, input, shape, {weight, bias});
  statistics.resize(input.rank(), 1);
  return with_statistics(context, allocate_as(context, input, input.sizes), statistics,
                         parameter_dtype(context, input, {weight, bias}));
}

/// Checks what a backward is handed beside its input, and gives the parameters' dtype.
DType check_saved(Context& context, const TensorMeta& grad_output, const TensorMeta& input,
                  const TensorMeta& mean, const TensorMeta& rstd, const OptionalTensor& weight,
                  Size statistics) {
  require_alike(context, {input, grad_output});
  context.require(grad_output.numel() == input.numel(), "the gradient has the wrong sizes");
  context.require(mean.numel() == statistics && rstd.numel() == statistics,
                  "the saved statistics have the wrong sizes");
  return parameter_dtype(context, input, {mean, rstd, weight});
}

Outputs layer_norm_backward(Context& context, const TensorMeta& grad_output,
                            const TensorMeta& input, const Sizes& shape, const TensorMeta& mean,
                            const TensorMeta& rstd, const OptionalTensor& weight,
                            const OptionalTensor& bias, const std::vector<bool>& output_mask) {
  const Sizes batch = layer_batch(context, input, shape, {weight, bias});
  require_kernel_unless(context, product(batch) == 0, input.dtype, kFloats);
  const DType dtype = check_saved(context, grad_output, input, mean, rstd, weight, product(batch));
  context.require(weight || dtype == input.dtype || product(batch) == 0, kNeedsWeight);
  const TensorMeta parameter = allocate(context, shape, dtype, input.device);

  Outputs gradients = masked(context, output_mask,
                             {allocate_as(context, input, input.sizes), parameter, parameter});
  context.require((weight || !output_mask[1]) && (bias || !output_mask[2]),
                  "a parameter that is absent has no gradient");
  if (output_mask[2]) require_alike(context, {parameter, bias});
  return gradients;
}

void check_groups(Context& context, const TensorMeta& input, const Operands& parameters, Size batch,
                  Size channels, Size pixels, Size groups) {
  context.require(groups > 0, "the number of groups is not positive");
  context.require(all_at_least({batch, channels, pixels}, 0), "a size is negative");
  context.require(channels % groups == 0, "the channels cannot be divided into the groups");
  context.require(input.numel() == batch * channels * pixels, "the sizes do not match the input");
  for (const TensorMeta* tensor : parameters) {
    context.require(tensor->numel() == channels, "a parameter needs a value for each channel");
  }
  require_kernel_unless(context, batch == 0, input.dtype, kFloats);
}

Outputs group_norm(Context& context, const TensorMeta& input, const OptionalTensor& weight,
                   const OptionalTensor& bias, Size batch, Size channels, Size pixels,
                   Size groups) {
  check_groups(context, input, {weight, bias}, batch, channels, pixels, groups);
  require_each_sized(context, {weight, bias}, {channels});
  context.require(channels > 0 && pixels > 0, "only the batch may be empty");
  return with_statistics(context, allocate_like(context, input, suggested_format(context, input)),
                         {batch, groups}, parameter_dtype(context, input, {weight, bias}));
}

Outputs group_norm_backward(Context& context, const TensorMeta& grad_output,
                            const TensorMeta& input, const TensorMeta& mean, const TensorMeta& rstd,
                            const OptionalTensor& weight, Size batch, Size channels, Size pixels,
                            Size groups, const std::vector<bool>& output_mask) {
  check_groups(context, input, {weight}, batch, channels, pixels, groups);
  const DType dtype = check_saved(context, grad_output, input, mean, rstd, weight, batch * groups);
  const TensorMeta parameter = allocate(context, {channels}, dtype, input.device);
  Outputs gradients = masked(
      context, output_mask,
      {allocate_like(context, input, suggested_format(context, input)), parameter, parameter});
  context.require(weight || dtype == input.dtype || !(output_mask[1] || output_mask[2]),
                  kNeedsWeight);
  return gradients;
}

}  // namespace

void add_norms(KernelTable& table) {
  table.set("_native_batch_norm_legit", batch_norm);
  table.set("_native_batch_norm_legit.no_stats", batch_norm_without_stats);
  table.set("_native_batch_norm_legit_no_training", batch_norm_in_evaluation);
  table.set("native_layer_norm", layer_norm);
  table.set("native_layer_norm_backward", layer_norm_backward);
  table.set("native_group_norm", group_norm);
  table.set("native_group_norm_backward", group_norm_backward);
}

}  // namespace conform::metaops
