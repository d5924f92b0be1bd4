#include <algorithm>

#include "harness/generate/families/windows.h"

namespace conform {
namespace {

/// What a convolution takes beyond the plain form.
struct Takes {
  bool unbatched = false;
  bool short_lists = false;
  DTypes dtypes = DTypes::Floating;
};

/// The sizes of the image that a transposed convolution makes; `image` grows until it has one.
Dims draw_transposed_output(Draw& draw, Call& call, const Windows& windows, Dims& image) {
  Dims output;
  Dims extras;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const Window& window = windows[i];
    extras.push_back(draw.between(0, std::max(window.stride, window.dilation) - 1));
    const std::int64_t first = window.span() - 2 * window.padding + extras.back();
    image[i] = draw.between(1, windows.size() == 3 ? 2 : 4);
    while (first + (image[i] - 1) * window.stride < 1) ++image[i];
    output.push_back(first + (image[i] - 1) * window.stride);
  }
  call["output_padding"] = extras;
  return output;
}

/// Padding given as a word: none, or whatever keeps the image's sizes.
void draw_padding_word(Draw& draw, Call& call, Windows& windows) {
  const bool keeps_sizes = draw.chance(60);
  call["padding"] = keeps_sizes ? "same" : "valid";
  for (Window& window : windows) {
    window.padding = keeps_sizes ? (window.span() - 1) / 2 : 0;
    if (keeps_sizes) window.stride = 1;
  }
}

Family convolution(Takes takes) {
  return [takes](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(mostly(draw, takes.dtypes, DTypes::Real))};
    const std::int64_t rank =
        spatial_rank(call) > 0 ? spatial_rank(call) : draw.pick({1, 2, 2, 2, 3});
    Windows windows = draw_windows(draw, call, rank);
    if (!type_of(call, "padding").list) draw_padding_word(draw, call, windows);
    set_windows(call, windows);

    const bool transposed = has(call, "transposed") ? draw.chance(35) : has(call, "output_padding");
    set_if_present(call, "transposed", transposed);
    set_if_present(call, "output_padding", Dims(rank, 0));
    Dims image = image_for(draw, windows);
    const Dims output = transposed ? draw_transposed_output(draw, call, windows, image)
                                   : output_sizes(windows, image);
    if (takes.short_lists) shorten_lists(draw, call);

    const std::int64_t groups = has(call, "groups") ? draw.pick({1, 1, 1, 2, 2, 3}) : 1;
    set_if_present(call, "groups", groups);
    const Dims batch = takes.unbatched && draw.chance(25) ? Dims{} : Dims{batch_size(draw)};
    const std::int64_t plane = groups * std::max(element_count(image), element_count(output));
    const std::int64_t in = groups * channel_count(draw, 2 * plane);
    const std::int64_t out =
        groups * (in > 4 ? draw.between(1, 2) : channel_count(draw, 8 * plane));
    const Dims filters = transposed ? Dims{in, out / groups} : Dims{out, in / groups};

    operands.set({"input", "self", "ggI"}, joined(joined(batch, {in}), image));
    operands.set({"weight", "ggW"}, joined(filters, each(windows, &Window::kernel)));
    operands.set({"bias", "ggb"}, {out});
    operands.set({"grad_output", "gO"}, joined(joined(batch, {out}), output));
    for (const auto* name : {"bias", "ggI", "ggW", "ggb"}) operands.maybe_omit(name);
    if (draw.chance(70)) set_if_present(call, "bias_sizes", Dims{out});
  };
}

/// NNPACK takes batches of images, and padding below the kernel's size.
void nnpack_convolution(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Wide)};
  const Dims weight{draw.size(1), draw.size(1), draw.between(2, 3), draw.between(2, 3)};
  operands.set({"input"}, {draw.size(1), weight[1], draw.between(3, 7), draw.between(3, 7)});
  operands.set({"weight"}, weight);
  operands.set({"bias"}, {weight[0]});
  operands.maybe_omit("bias");
  call["padding"] = Dims{draw.between(0, 1), draw.between(0, 1)};
}

/// Over time, with tensors laid out as time, batch and channels.
void time_convolution(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Window window{.kernel = draw.between(1, 4), .padding = draw.between(0, 2)};
  const std::int64_t steps = image_for(draw, {window})[0];
  const Dims input{steps, batch_size(draw), draw.size(1)};
  const std::int64_t out = draw.size(1);
  operands.set({"input"}, input);
  operands.set({"self"},
               is_backward(call) ? Dims{window.places(steps, false), input[1], out} : input);
  operands.set({"weight"}, {window.kernel, input[2], out});
  operands.set({"bias"}, {out});
  call["pad"] = window.padding;
  if (is_backward(call)) make_mostly_plain(draw, call);
}

/// Between an image and the columns that hold each place of a window.
void columns(Draw& draw, Call& call) {
  const Windows windows = draw_windows(draw, call, 2);
  set_windows(call, windows);
  const Dims image = image_for(draw, windows);
  const std::int64_t taps = element_count(each(windows, &Window::kernel));
  const std::int64_t places = element_count(output_sizes(windows, image));
  Dims sizes = batch_and_channels(draw, {taps, places}, /*may_be_unbatched=*/true);
  if (has(call, "output_size")) {
    call["output_size"] = image;
    sizes.back() *= taps;
    sizes.push_back(places);
  } else {
    sizes = joined(sizes, image);
  }
  call["self"] = draw.tensor(draw.chance(8) ? DType::Bool : draw.dtype(DTypes::Inexact), sizes);
}

}  // namespace

void add_convolution_families(Families& families) {
  families.add({"convolution", "_convolution", "_convolution_mode", "convolution_backward"},
               convolution({.short_lists = true}));
  families.add(
      {"conv1d", "conv2d", "conv3d", "conv_transpose1d", "conv_transpose2d", "conv_transpose3d"},
      convolution({.unbatched = true, .short_lists = true, .dtypes = DTypes::Inexact}));
  families.add({"slow_conv_dilated2d", "slow_conv_dilated3d", "slow_conv_transpose2d",
                "slow_conv_transpose3d"},
               convolution({.unbatched = true}));
  families.add({"thnn_conv2d", "_slow_conv2d_forward", "_slow_conv2d_backward", "slow_conv3d",
                "slow_conv3d_forward", "_convolution_double_backward"},
               convolution({}));
  families.add({"mkldnn_convolution"}, mostly_float32(convolution({.short_lists = true})));
  families.add({"_nnpack_spatial_convolution"}, mostly_float32(nnpack_convolution));
  families.add({"conv_tbc", "conv_tbc_backward"}, time_convolution);
  families.add({"im2col", "col2im"}, columns);
}

}  // namespace conform
