#pragma once

#include <vector>

#include "oracle/nn/lanes.h"
#include "oracle/tensor/tensor.h"

// What pooling, convolution and padding share. A "plane" is the trailing, spatial dimensions.

namespace conform::oracle {

/// Stands for a position in the padding.
inline constexpr int64_t kOutside = -1;

/// For each position of a result along one axis, the positions of the source that it draws on.
using AxisWindows = std::vector<Dims>;

/// A window that slides along one padded axis.
struct Slide {
  int64_t kernel;
  int64_t stride;
  int64_t padding;
  int64_t dilation;

  void require_valid() const;
  /// From the window's first tap to just past its last.
  int64_t reach() const;
  /// How far the window can move along an axis of this size; negative if it does not fit.
  int64_t room(int64_t size) const;
  /// The first `count` windows, each with an entry for every tap.
  AxisWindows windows(int64_t size, int64_t count) const;
};

/// The windows over a plane: every combination of one window for each axis.
class Windows {
 public:
  Windows(Dims plane, std::vector<AxisWindows> axes);
  /// Those of a result whose plane has the sizes `counts`.
  Windows(const Dims& plane, const std::vector<Slide>& slides, const Dims& counts);

  int64_t count() const;
  int64_t plane_size() const { return element_count(plane_); }
  /// The row-major positions in the source's plane that the result's `index`th one draws on.
  Dims at(int64_t index) const;

  /// Calls `visit(element, sources)` for each element of a result with this many. Both count
  /// through all planes, and the padding is left out.
  template <typename Visit>
  void for_each(int64_t elements, const Visit& visit) const {
    require_affordable_for(elements);
    for (int64_t element = 0; element < elements; ++element) visit(element, sources_of(element));
  }

 private:
  void require_affordable_for(int64_t elements) const;
  Dims sources_of(int64_t element) const;

  Dims plane_;
  std::vector<AxisWindows> axes_;
};

/// The last `count` sizes, and those before them.
Dims trailing(const Dims& sizes, int64_t count);
Dims leading(const Dims& sizes, int64_t count);
/// The sizes with their last ones replaced.
Dims with_plane(const Dims& sizes, const Dims& plane);

/// A list with one entry for each axis, where a single entry stands for all.
Dims per_axis(const Dims& list, int64_t axes);
/// Channels and a plane of that many axes, none of them empty, after an optional batch dimension.
void require_planes(const Layout& input, int64_t axes);

}  // namespace conform::oracle
