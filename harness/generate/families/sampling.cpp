#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// At least 1 each, and smaller the more of them there are.
Dims image_sizes(Draw& draw, std::int64_t rank) {
  Dims sizes(rank);
  for (std::int64_t& size : sizes) size = rank == 3 ? draw.between(1, 3) : draw.size(1);
  if (rank < 3 && draw.chance(8)) sizes.back() = draw.between(7, 18);
  if (draw.chance_for_compilers(45)) sizes.back() = draw.vector_length();
  return sizes;
}

void grid_sampling(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const std::int64_t rank = spatial_rank(call) > 0 ? spatial_rank(call) : draw.between(2, 3);
  const Dims leading{draw.size(), draw.size()};
  Dims points = image_sizes(draw, rank);
  if (draw.chance(5)) points = with_size_at(points, draw.dim(rank), 0);
  operands.set({"input"}, joined(leading, image_sizes(draw, rank)));
  operands.set({"grad_output"}, joined(leading, points));
  const Dims grid = joined(joined({leading[0]}, points), {rank});
  if (draw.chance(35)) {
    operands.set({"grid"}, grid);
  } else {
    // The input spans -1 to 1, so this reaches both its inside and the padding.
    operands.set_between({"grid"}, grid, -1.3, 1.3);
  }
  // Bicubic interpolation, the last mode, is for two dimensions only.
  call["interpolation_mode"] = draw.between(0, rank == 2 ? 2 : 1);
  call["padding_mode"] = draw.between(0, 2);
}

void affine_grid(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(mostly(draw, DTypes::Wide, DTypes::Floating))};
  const std::int64_t rank = draw.between(2, 3);
  const Dims image = image_sizes(draw, rank);
  const Dims leading = batch_and_channels(draw, image, /*may_be_unbatched=*/false);
  call["size"] = joined(leading, image);
  operands.set({"theta"}, {leading[0], rank, rank + 1});
  operands.set({"grad"}, joined(joined({leading[0]}, image), {rank}));
}

/// Sets the size of the result as numbers, as factors, or as both where they go together.
Dims draw_target(Draw& draw, Call& call, const Dims& image) {
  const auto rank = std::ssize(image);
  if (!draw.chance(50)) {
    Dims output = draw.chance(10) ? image : image_sizes(draw, rank);
    call["output_size"] = output;
    return output;
  }
  Dims output;
  Value::List factors;
  for (const std::int64_t size : image) {
    double factor = draw.pick({2.0, 2.0, 1.0, 0.5, 1.5, 0.7, 1.1, 1.7, 2.5, 3.0, 1.0 / 3});
    if (draw.chance_for_compilers(50)) factor = draw.fractional_scale();
    if (static_cast<double>(size) * factor < 1) factor = 2;
    factors.emplace_back(factor);
    output.push_back(static_cast<std::int64_t>(static_cast<double>(size) * factor));
  }
  if (has(call, "scale_factors")) {
    call["scale_factors"] = factors;
    return output;
  }
  call["output_size"] = output;
  constexpr const char* kNames[] = {"scales_d", "scales_h", "scales_w"};
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    if (!draw.chance(10)) call[rank == 1 ? "scales" : kNames[3 - rank + axis]] = factors[axis];
  }
  return output;
}

/// `percent_bytes` is for the operators that also resize uint8 images.
Family upsampling(DTypes set, int percent_bytes) {
  return [=](Draw& draw, Call& call) {
    const bool is_bytes = !is_backward(call) && draw.chance(percent_bytes);
    const Operands operands{draw, call, is_bytes ? DType::UInt8 : draw.dtype(set)};
    const Dims image = image_sizes(draw, spatial_rank(call));
    const Dims output = draw_target(draw, call, image);
    const Dims& larger = element_count(output) > element_count(image) ? output : image;
    const Dims leading = batch_and_channels(draw, larger, /*may_be_unbatched=*/false);
    operands.set({"self", "input"}, joined(leading, image));
    operands.set({"grad_output"}, joined(leading, output));
    set_if_present(call, "input_size", joined(leading, image));
  };
}

}  // namespace

void add_sampling_families(Families& families) {
  families.add({"grid_sampler", "grid_sampler_2d", "grid_sampler_3d", "grid_sampler_2d_backward",
                "grid_sampler_3d_backward"},
               grid_sampling);
  families.add({"_grid_sampler_2d_cpu_fallback", "_grid_sampler_2d_cpu_fallback_backward"},
               mostly_float32(grid_sampling));
  families.add({"affine_grid_generator", "affine_grid_generator_backward"}, affine_grid);

  const auto add_with_backward = [&](Names names, const Family& family) {
    for (const std::string_view name : names) {
      families.add({name, std::string(name) + "_backward"}, family);
    }
  };
  add_with_backward({"upsample_nearest1d", "upsample_nearest2d", "upsample_nearest3d",
                     "_upsample_nearest_exact1d", "_upsample_nearest_exact2d",
                     "_upsample_nearest_exact3d", "upsample_bilinear2d", "upsample_bicubic2d"},
                    upsampling(DTypes::Floating, 12));
  add_with_backward({"upsample_linear1d", "upsample_trilinear3d"}, upsampling(DTypes::Floating, 0));
  add_with_backward({"_upsample_bilinear2d_aa", "_upsample_bicubic2d_aa", "_upsample_lanczos2d_aa"},
                    upsampling(DTypes::Wide, 20));
}

}  // namespace conform
