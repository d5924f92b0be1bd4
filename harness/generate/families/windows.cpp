#include "harness/generate/families/windows.h"

#include <algorithm>

namespace conform {

std::int64_t Window::places(std::int64_t input, bool ceil_mode) const {
  const std::int64_t room = input + 2 * padding - span();
  const std::int64_t whole = room / stride + 1;
  const bool has_overhang = room % stride != 0 && whole * stride < input + padding;
  return ceil_mode && has_overhang ? whole + 1 : whole;
}

std::int64_t side_past_unrolling(Draw& draw, std::int64_t rank) {
  if (rank == 1) return draw.between(26, 34);
  return rank == 2 ? draw.between(6, 7) : draw.pick({3, 3, 4});
}

Windows draw_windows(Draw& draw, const Call& call, std::int64_t rank) {
  const bool is_small = rank == 3;
  const bool dilates = has(call, "dilation") && draw.chance(45);
  const auto one = [&] {
    return Window{.kernel = is_small ? draw.pick({1, 2, 2, 3}) : draw.pick({1, 2, 2, 3, 3, 4}),
                  .stride = draw.pick({1, 1, 1, 2, 2, 3}),
                  .padding = draw.pick({0, 0, 0, 1, 1, 2}),
                  .dilation = dilates ? draw.between(1, is_small ? 2 : 3) : 1};
  };
  Windows windows(rank, one());
  if (draw.chance(60)) std::generate(windows.begin() + 1, windows.end(), one);
  if (draw.chance_for_compilers(40)) {
    for (Window& window : windows) {
      window.kernel = side_past_unrolling(draw, rank);
      window.dilation = std::min<std::int64_t>(window.dilation, draw.chance(30) ? 2 : 1);
    }
  }
  return windows;
}

Dims image_for(Draw& draw, const Windows& windows) {
  const std::int64_t most_spare = windows.size() == 3 ? 2 : 5;
  Dims image;
  for (const Window& window : windows) {
    const std::int64_t least = std::max<std::int64_t>(window.span() - 2 * window.padding, 1);
    image.push_back(least + draw.between(0, most_spare));
  }
  if (windows.size() < 3 && draw.chance(6)) image.back() += draw.pick({8, 16, 30});
  if (draw.chance_for_compilers(50)) image.back() = std::max(image.back(), draw.vector_length());
  return image;
}

Dims output_sizes(const Windows& windows, const Dims& image, bool ceil_mode) {
  Dims sizes;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    sizes.push_back(windows[i].places(image[i], ceil_mode));
  }
  return sizes;
}

Dims each(const Windows& windows, std::int64_t Window::* part) {
  Dims parts;
  for (const Window& window : windows) parts.push_back(window.*part);
  return parts;
}

void set_windows(Call& call, const Windows& windows) {
  set_if_present(call, "kernel_size", each(windows, &Window::kernel));
  set_if_present(call, "dilation", each(windows, &Window::dilation));
  call["stride"] = each(windows, &Window::stride);
  if (type_of(call, "padding").list) call["padding"] = each(windows, &Window::padding);
}

void shorten_lists(Draw& draw, Call& call) {
  for (const auto* name : {"kernel_size", "stride", "padding", "dilation", "output_padding"}) {
    if (!has(call, name) || !call[name].is<Value::List>()) continue;
    auto& list = call[name].as<Value::List>();
    const bool is_uniform =
        list.size() > 1 && std::ranges::count(list, list[0]) == std::ssize(list);
    if (is_uniform && draw.chance(20)) list.resize(1);
  }
}

}  // namespace conform
