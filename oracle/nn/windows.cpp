#include "oracle/nn/windows.h"

#include <algorithm>

namespace conform::oracle {

void Slide::require_valid() const {
  require(kernel > 0, "a kernel size is not positive");
  require(stride > 0, "a stride is not positive");
  require(dilation > 0, "a dilation is not positive");
  require(padding >= 0, "a padding is negative");
}

int64_t Slide::reach() const { return checked_add(checked_multiply(dilation, kernel - 1), 1); }

int64_t Slide::room(int64_t size) const {
  return checked_add(checked_add(size, checked_multiply(padding, 2)), -reach());
}

AxisWindows Slide::windows(int64_t size, int64_t count) const {
  require_affordable({count, kernel});
  AxisWindows windows(count);
  for (int64_t index = 0; index < count; ++index) {
    const int64_t start = checked_multiply(index, stride) - padding;
    for (int64_t tap = 0; tap < kernel; ++tap) {
      const int64_t position = checked_add(start, tap * dilation);
      windows[index].push_back(position >= 0 && position < size ? position : kOutside);
    }
  }
  return windows;
}

Windows::Windows(Dims plane, std::vector<AxisWindows> axes)
    : plane_(std::move(plane)), axes_(std::move(axes)) {}

Windows::Windows(const Dims& plane, const std::vector<Slide>& slides, const Dims& counts)
    : plane_(plane) {
  for (std::size_t axis = 0; axis < plane.size(); ++axis) {
    axes_.push_back(slides[axis].windows(plane[axis], counts[axis]));
  }
}

int64_t Windows::count() const {
  int64_t count = 1;
  for (const AxisWindows& axis : axes_) count *= std::ssize(axis);
  return count;
}

Dims Windows::at(int64_t index) const {
  Dims positions{0};
  int64_t inner = count();
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    inner /= std::ssize(axes_[axis]);
    Dims longer;
    for (const int64_t outer : positions) {
      for (const int64_t tap : axes_[axis][index / inner % std::ssize(axes_[axis])]) {
        longer.push_back(outer == kOutside || tap == kOutside ? kOutside
                                                              : outer * plane_[axis] + tap);
      }
    }
    positions = std::move(longer);
  }
  return positions;
}

void Windows::require_affordable_for(int64_t elements) const {
  Dims factors{elements};
  for (const AxisWindows& axis : axes_) factors.push_back(axis.empty() ? 0 : std::ssize(axis[0]));
  require_affordable(factors);
}

Dims Windows::sources_of(int64_t element) const {
  Dims sources = at(element % count());
  std::erase(sources, kOutside);
  const int64_t start = element / count() * plane_size();
  for (int64_t& source : sources) source += start;
  return sources;
}

Dims trailing(const Dims& sizes, int64_t count) { return {sizes.end() - count, sizes.end()}; }

Dims leading(const Dims& sizes, int64_t count) { return {sizes.begin(), sizes.end() - count}; }

Dims with_plane(const Dims& sizes, const Dims& plane) {
  Dims result = sizes;
  std::copy_backward(plane.begin(), plane.end(), result.end());
  return result;
}

Dims per_axis(const Dims& list, int64_t axes) {
  require(list.size() == 1 || std::ssize(list) == axes, "a list needs one entry, or one per axis");
  return list.size() == 1 ? Dims(axes, list[0]) : list;
}

void require_planes(const Layout& input, int64_t axes) {
  require(input.rank() == axes + 1 || input.rank() == axes + 2, "the input has the wrong rank");
  require(!has_dim(trailing(input.sizes, axes + 1), 0), "only the batch dimension may be empty");
}

}  // namespace conform::oracle
