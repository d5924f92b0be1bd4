#pragma once

#include "harness/generate/families/parts.h"

namespace conform {

/// A window that slides along one dimension of an image, in a convolution or a pooling.
struct Window {
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t padding = 0;
  std::int64_t dilation = 1;

  std::int64_t span() const { return dilation * (kernel - 1) + 1; }
  /// How many places it has. In `ceil_mode` the last may overhang, if it starts before the padding.
  std::int64_t places(std::int64_t input, bool ceil_mode) const;
};

/// One for each dimension of the image.
using Windows = std::vector<Window>;

/// The side of a window that has over 25 elements, past which compilers no longer unroll it.
std::int64_t side_past_unrolling(Draw& draw, std::int64_t rank);
/// Often alike in all dimensions. They are dilated only if the overload takes a `dilation`.
Windows draw_windows(Draw& draw, const Call& call, std::int64_t rank);
/// The sizes of an image in which each window has at least one place.
Dims image_for(Draw& draw, const Windows& windows);
Dims output_sizes(const Windows& windows, const Dims& image, bool ceil_mode = false);
Dims each(const Windows& windows, std::int64_t Window::* part);

/// Sets `kernel_size`, `stride`, `padding` and `dilation`, where the overload takes them as lists.
void set_windows(Call& call, const Windows& windows);
/// Now and then cuts such a list of equal numbers down to one, which stands for all.
void shorten_lists(Draw& draw, Call& call);

}  // namespace conform
