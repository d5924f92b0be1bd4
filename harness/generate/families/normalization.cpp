#include <algorithm>
#include <cmath>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

bool is_narrow(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// Sets the input, its gradient and `eps`. Returns the operands for parameters and statistics,
/// which beside a 16-bit input may be float32.
Operands draw_input(Draw& draw, Call& call, const Dims& sizes) {
  const DType dtype = draw.dtype(DTypes::Floating);
  Operands{draw, call, dtype}.set({"input", "grad_out", "grad_output"}, sizes);
  if (has(call, "eps") && (!type_of(call, "eps").optional || draw.chance(60))) {
    call["eps"] = draw.pick({1e-5, 1e-5, 1e-3, 0.5, 1e-12, 0.0});
  }
  return {draw, call, is_narrow(dtype) && draw.chance(35) ? DType::Float32 : dtype};
}

/// Sets `weight` and `bias`, and mostly asks only for the gradients of those that are there.
/// Returns whether either is.
bool draw_affine(const Operands& parameters, const Dims& sizes) {
  Draw& draw = parameters.draw;
  Call& call = parameters.call;
  parameters.set({"weight", "bias"}, sizes);
  const bool has_weight = parameters.maybe_omit("weight");
  const bool has_bias = has(call, "bias") ? parameters.maybe_omit("bias") : has_weight;
  if (has(call, "output_mask")) {
    const bool asks_anyway = draw.chance(12);
    Value::List mask{!draw.chance(25), (has_weight || asks_anyway) && !draw.chance(30),
                     (has_bias || asks_anyway) && !draw.chance(30)};
    mask.resize(type_of(call, "output_mask").length);
    call["output_mask"] = mask;
  }
  return has_weight || has_bias;
}

/// Sets the mean and the inverse deviation of the input as a forward pass saves them. The input's
/// elements come in runs of `run`, which go to the statistics in turn.
void set_statistics(const Operands& saved, const Dims& sizes, std::int64_t run) {
  const TensorSpec::Values elements = saved.call["input"].as<TensorSpec>().elements();
  const std::int64_t count = element_count(sizes);
  const double share = static_cast<double>(count) / static_cast<double>(elements.size());
  std::vector<double> means(count);
  std::vector<double> spreads(count);
  for (std::int64_t i = 0; i < std::ssize(elements); ++i) {
    means[i / run % count] += share * elements[i].to_double();
  }
  for (std::int64_t i = 0; i < std::ssize(elements); ++i) {
    const double deviation = elements[i].to_double() - means[i / run % count];
    spreads[i / run % count] += share * deviation * deviation;
  }
  const double eps = has(saved.call, "eps") ? saved.call["eps"].as<Scalar>().to_double() : 1e-3;
  for (double& spread : spreads) spread = 1 / std::sqrt(spread + eps);
  saved.set_saved({"mean", "save_mean"}, sizes, means);
  saved.set_saved({"rstd", "save_invstd", "save_var", "save_var_transform"}, sizes, spreads);
}

/// A batch of channels, each with `least_rank - 2` dimensions or more.
Dims channel_shape(Draw& draw, std::int64_t least_rank) {
  Dims sizes = shape_to_reduce(draw, least_rank, 5);
  if (draw.chance(70)) std::ranges::replace(sizes, 0, 1);
  return sizes;
}

std::int64_t elements_per_channel(const Dims& sizes) {
  return element_count(Dims(sizes.begin() + 2, sizes.end()));
}

/// Sets the flag that says to use the batch's own statistics, and returns whether they are used.
bool draw_training(Draw& draw, Call& call) {
  for (const auto* name : {"training", "train", "update", "use_input_stats"}) {
    if (!has(call, name)) continue;
    const bool training = !has(call, "running_mean") || !draw.chance(40);
    call[name] = training;
    return training;
  }
  return false;
}

Family batch_norm(std::int64_t least_rank) {
  return [least_rank](Draw& draw, Call& call) {
    const Dims sizes = channel_shape(draw, least_rank);
    const Dims channels{sizes[1]};
    const Operands parameters = draw_input(draw, call, sizes);
    draw_affine(parameters, channels);
    const bool training = draw_training(draw, call);
    parameters.set({"running_mean"}, channels);
    if (!training || parameters.maybe_omit("running_mean")) {
      parameters.set_between({"running_var"}, channels, 0.1, 4);
    }
    set_if_present(call, "momentum", draw.pick({0.1, 0.5, 0.0, 1.0}));
    if (!is_backward(call)) return;
    set_if_present(call, "impl_index", 0);
    Operands{draw, call, DType::UInt8}.set_saved({"reserve", "reservedSpace"}, {0}, {});
    if (training) return set_statistics(parameters, channels, elements_per_channel(sizes));
    parameters.set_saved({"save_mean", "save_invstd", "save_var", "save_var_transform"}, {0}, {});
  };
}

/// Without parameters, the statistics mostly have the input's dtype.
Operands statistics_beside(const Operands& parameters, bool has_parameters) {
  const DType input = parameters.call["input"].as<TensorSpec>().dtype;
  const bool is_mixed = has_parameters || parameters.draw.chance(30);
  return {parameters.draw, parameters.call, is_mixed ? parameters.dtype : input};
}

void layer_norm(Draw& draw, Call& call) {
  const Dims sizes = shape_to_reduce(draw, 1, 5);
  const std::int64_t count = draw.chance(45) ? draw.between(1, std::ssize(sizes)) : 1;
  const Dims normalized(sizes.end() - count, sizes.end());
  const Operands parameters = draw_input(draw, call, sizes);
  call["normalized_shape"] = normalized;
  const bool has_parameters = draw_affine(parameters, normalized);
  if (!is_backward(call)) return;
  set_statistics(statistics_beside(parameters, has_parameters),
                 joined(Dims(sizes.begin(), sizes.end() - count), Dims(count, 1)),
                 element_count(normalized));
}

void group_norm(Draw& draw, Call& call) {
  Dims sizes = channel_shape(draw, 2);
  sizes[1] = std::max<std::int64_t>(sizes[1], 1);
  if (sizes[1] < 4 && element_count(sizes) < 200) sizes[1] *= draw.between(1, 3);
  std::int64_t groups = draw.between(1, std::min<std::int64_t>(sizes[1], 8));
  while (sizes[1] % groups != 0) --groups;
  const Operands parameters = draw_input(draw, call, sizes);
  const bool has_parameters = draw_affine(parameters, {sizes[1]});
  if (!has(call, "group")) {
    call["num_groups"] = groups;
    return;
  }
  call["N"] = sizes[0];
  call["C"] = sizes[1];
  call["HxW"] = elements_per_channel(sizes);
  call["group"] = groups;
  if (!is_backward(call)) return;
  set_statistics(statistics_beside(parameters, has_parameters), {sizes[0], groups},
                 sizes[1] / groups * elements_per_channel(sizes));
}

/// One magnitude for each slice along the first or the last dimension.
void weight_norm(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims sizes = draw.shape(1, 4, /*least_size=*/1);
  const std::int64_t dim = draw.chance(40) ? std::ssize(sizes) - 1 : 0;
  const Dims magnitudes = with_size_at(Dims(sizes.size(), 1), dim, sizes[dim]);
  call["dim"] = dim;
  operands.set({"v", "saved_v", "grad_w"}, sizes);
  operands.set({"g", "saved_g"}, magnitudes);
  const DType norm_dtype = is_narrow(operands.dtype) ? DType::Float32 : operands.dtype;
  Operands{draw, call, norm_dtype}.set_between({"saved_norms"}, magnitudes, 0.5, 8);
  if (is_backward(call)) make_mostly_plain(draw, call);
}

}  // namespace

void add_normalization_families(Families& families) {
  families.add(
      {"batch_norm", "native_batch_norm", "_native_batch_norm_legit",
       "_native_batch_norm_legit_functional", "_native_batch_norm_legit_no_training",
       "_batch_norm_impl_index", "_batch_norm_no_update", "_batch_norm_with_update",
       "_batch_norm_with_update_functional", "batch_norm_update_stats",
       "native_batch_norm_backward", "batch_norm_backward", "_batch_norm_impl_index_backward"},
      batch_norm(2));
  families.add({"instance_norm"}, batch_norm(3));
  families.add({"layer_norm", "native_layer_norm", "native_layer_norm_backward", "rms_norm",
                "_fused_rms_norm"},
               layer_norm);
  families.add({"group_norm", "native_group_norm", "native_group_norm_backward"}, group_norm);
  families.add({"_weight_norm", "_weight_norm_interface", "_weight_norm_interface_backward",
                "_weight_norm_differentiable_backward"},
               weight_norm);
}

}  // namespace conform
