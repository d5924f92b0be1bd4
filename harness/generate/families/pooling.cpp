#include <algorithm>

#include "harness/generate/families/windows.h"

namespace conform {
namespace {

/// The sizes of a pooling's input and result.
struct Pooled {
  Dims leading;
  Dims image;
  Dims output;
};

/// Draws a position along one axis of the image, for a position of the output.
using PickPosition = std::function<std::int64_t(std::size_t axis, std::int64_t place)>;

/// For each element of the result, the flat position in its image of an element that it covers.
TensorSpec draw_indices(Draw& draw, const Pooled& sizes, const PickPosition& pick) {
  const Dims result = joined(sizes.leading, sizes.output);
  const Dims steps = row_major_strides(sizes.output);
  Dims positions(element_count(result));
  for (std::int64_t element = 0; element < std::ssize(positions); ++element) {
    for (std::size_t axis = 0; axis < steps.size(); ++axis) {
      const std::int64_t along = pick(axis, element / steps[axis] % sizes.output[axis]);
      positions[element] = positions[element] * sizes.image[axis] + along;
    }
  }
  return tensor_holding(draw, DType::Int64, result, positions);
}

/// The same, where the output's places divide the image evenly among themselves.
TensorSpec draw_indices_in_bins(Draw& draw, const Pooled& sizes) {
  return draw_indices(draw, sizes, [&](std::size_t axis, std::int64_t place) {
    const std::int64_t length = sizes.image[axis];
    const std::int64_t bins = sizes.output[axis];
    return draw.between(place * length / bins, (place + 1) * length / bins - 1);
  });
}

Pooled draw_tensors(const Operands& operands, const Dims& image, const Dims& output) {
  const Dims& larger = element_count(output) > element_count(image) ? output : image;
  const Dims leading = batch_and_channels(operands.draw, larger, /*may_be_unbatched=*/true);
  operands.set({"self"}, joined(leading, image));
  operands.set({"grad_output"}, joined(leading, output));
  return {leading, image, output};
}

Dims small_sizes(Draw& draw, std::int64_t rank) {
  Dims sizes(rank);
  for (std::int64_t& size : sizes) size = draw.between(1, rank == 3 ? 4 : 7);
  return sizes;
}

Family sliding(DTypes set) {
  return [set](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(mostly(draw, set, DTypes::Real))};
    Windows windows = draw_windows(draw, call, spatial_rank(call));
    const bool omits_stride = draw.chance(20);
    for (Window& window : windows) {
      window.padding = std::min(window.padding, window.kernel / 2);
      if (omits_stride) window.stride = window.kernel;
    }
    set_windows(call, windows);
    if (omits_stride) call["stride"] = Dims{};
    shorten_lists(draw, call);
    const bool ceil_mode = draw.chance(45);
    call["ceil_mode"] = ceil_mode;
    draw_flags(draw, call, {"count_include_pad"});
    if (draw.chance(30)) set_if_present(call, "divisor_override", draw.pick({1, 2, 3, 7, -2}));

    Dims image = image_for(draw, windows);
    // avg_pool3d wants room for a window even without the padding.
    if (image.size() == 3 && has(call, "count_include_pad") && draw.chance(90)) {
      for (std::size_t i = 0; i < 3; ++i) image[i] = std::max(image[i], windows[i].kernel);
    }
    const Pooled sizes = draw_tensors(operands, image, output_sizes(windows, image, ceil_mode));
    if (!has(call, "indices")) return;
    call["indices"] = draw_indices(draw, sizes, [&](std::size_t axis, std::int64_t place) {
      const Window& window = windows[axis];
      std::int64_t position = place * window.stride - window.padding;
      position += window.dilation * draw.between(0, window.kernel - 1);
      while (position < 0) position += window.dilation;
      while (position >= image[axis]) position -= window.dilation;
      // A dilated window can step over a small image altogether.
      return std::max<std::int64_t>(position, 0);
    });
  };
}

void adaptive(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const std::int64_t rank = spatial_rank(call);
  Dims image = small_sizes(draw, rank);
  // Pooling a whole image has a path of its own.
  Dims output = draw.chance(15) ? Dims(rank, 1) : small_sizes(draw, rank);
  if (draw.chance(8)) image.back() = 400 / element_count(with_size_at(image, -1, 1));
  if (draw.chance_for_compilers(45)) {
    const bool divides_evenly = draw.chance(60);
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      output[axis] = draw.between(1, rank == 3 ? 2 : 3);
      image[axis] = output[axis] * side_past_unrolling(draw, rank);
      if (!divides_evenly) image[axis] += draw.between(0, 2);
    }
  } else if (draw.chance_for_compilers(60)) {
    image.back() = draw.vector_length();
  }
  if (!is_backward(call) && draw.chance(4)) output = with_size_at(output, draw.dim(rank), 0);
  const Pooled sizes = draw_tensors(operands, image, output);
  set_if_present(call, "output_size", output);
  if (has(call, "indices")) call["indices"] = draw_indices_in_bins(draw, sizes);
}

void fractional(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const std::int64_t rank = spatial_rank(call);
  Dims kernel;
  Dims output;
  Dims image;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    kernel.push_back(draw.between(1, rank == 3 ? 2 : 3));
    output.push_back(draw.between(1, 3));
    // The 3-d kernel wants one element to spare.
    image.push_back(kernel.back() + output.back() - 1 + draw.between(rank == 3 ? 1 : 0, 2));
  }
  const Pooled sizes = draw_tensors(operands, image, output);
  call["kernel_size"] = kernel;
  call["output_size"] = output;
  const std::int64_t batch = sizes.leading.size() == 2 ? sizes.leading[0] : 1;
  operands.set_between({"random_samples"}, {batch, sizes.leading.back(), rank}, 0, 0.99);
  if (has(call, "indices")) call["indices"] = draw_indices_in_bins(draw, sizes);
}

/// No two elements go to one place, where it would be undefined which of them stays.
void unpooling(Draw& draw, Call& call) {
  const std::int64_t rank = spatial_rank(call);
  Pooled sizes;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    sizes.output.push_back(draw.between(1, 3));
    sizes.image.push_back(sizes.output.back() + draw.between(0, 3));
  }
  sizes.leading = batch_and_channels(draw, sizes.image, /*may_be_unbatched=*/true);
  call["self"] = draw.tensor(draw.dtype(DTypes::Floating), joined(sizes.leading, sizes.output));
  call["indices"] = draw_indices_in_bins(draw, sizes);
  call["output_size"] = sizes.image;
  if (has(call, "stride")) set_windows(call, draw_windows(draw, call, rank));
}

}  // namespace

void add_pooling_families(Families& families) {
  families.add({"max_pool2d", "max_pool3d", "max_pool1d_with_indices", "max_pool2d_with_indices",
                "max_pool3d_with_indices"},
               sliding(DTypes::Real));
  families.add(
      {"avg_pool1d", "avg_pool2d", "avg_pool2d_backward", "max_pool1d", "max_pool2d_backward",
       "max_pool2d_with_indices_backward", "max_pool3d_with_indices_backward"},
      sliding(DTypes::Floating));
  families.add({"avg_pool3d", "avg_pool3d_backward"}, sliding(DTypes::Wide));
  families.add(
      {"adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "_adaptive_avg_pool2d",
       "_adaptive_avg_pool3d", "_adaptive_avg_pool2d_backward", "_adaptive_avg_pool3d_backward",
       "adaptive_avg_pool3d_backward", "adaptive_max_pool1d", "adaptive_max_pool2d",
       "adaptive_max_pool3d", "adaptive_max_pool2d_backward", "adaptive_max_pool3d_backward"},
      adaptive);
  families.add({"fractional_max_pool2d", "fractional_max_pool3d", "fractional_max_pool2d_backward",
                "fractional_max_pool3d_backward"},
               fractional);
  families.add({"max_unpool2d", "max_unpool3d"}, unpooling);
}

}  // namespace conform
