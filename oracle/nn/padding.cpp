#include <algorithm>

#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// What is added at the two ends of an axis. A negative amount is cut off.
struct Margins {
  int64_t before;
  int64_t after;

  int64_t around(int64_t size) const { return checked_add(checked_add(size, before), after); }
};

/// The list starts with the last dimension, and the result ends with it.
std::vector<Margins> margins_of(const Dims& padding) {
  std::vector<Margins> margins;
  for (std::size_t end = padding.size(); end > 0; end -= 2) {
    margins.push_back({padding[end - 2], padding[end - 1]});
  }
  return margins;
}

Dims padded_plane(const Layout& self, const std::vector<Margins>& margins) {
  Dims plane = trailing(self.sizes, std::ssize(margins));
  for (std::size_t axis = 0; axis < plane.size(); ++axis) {
    plane[axis] = margins[axis].around(plane[axis]);
  }
  return plane;
}

/// Where a position that may lie outside an axis of this size takes its value from.
using Fold = int64_t (*)(int64_t position, int64_t size);

int64_t mirrored(int64_t position, int64_t size) {
  return position < size ? std::abs(position) : 2 * (size - 1) - position;
}
int64_t clamped(int64_t position, int64_t size) {
  return std::clamp<int64_t>(position, 0, size - 1);
}
int64_t inside(int64_t position, int64_t size) {
  return position >= 0 && position < size ? position : kOutside;
}

void copy_padded(const Tensor& output, const Tensor& self, const std::vector<Margins>& margins,
                 Fold fold) {
  if (!self.has_values() || output.numel() == 0) return;
  const Dims plane = trailing(self.sizes, std::ssize(margins));
  std::vector<AxisWindows> axes(margins.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const int64_t first = checked_multiply(margins[axis].before, -1);
    for (int64_t index = 0; index < margins[axis].around(plane[axis]); ++index) {
      axes[axis].push_back({fold(checked_add(first, index), plane[axis])});
    }
  }
  Dims indices;
  Windows(plane, axes).for_each(output.numel(), [&](int64_t /*element*/, const Dims& sources) {
    indices.push_back(sources.empty() ? kOutside : sources[0]);
  });
  output.gather_from(self, indices);
}

std::vector<Margins> plane_margins(const Tensor& self, const Dims& padding, int64_t axes) {
  require(std::ssize(padding) == 2 * axes, "the padding needs two entries for each axis");
  require_planes(self, axes);
  return margins_of(padding);
}

Tensor pad_from_edges(const Tensor& self, const std::vector<Margins>& margins, Fold fold) {
  Tensor output =
      self.new_empty(with_plane(self.sizes, padded_plane(self, margins)), self.suggested_format());
  require_kernel(self.dtype, kIntegers | kInexact);
  copy_padded(output, self, margins, fold);
  return output;
}

template <int64_t axes>
Tensor reflection_pad(const Tensor& self, const Dims& padding) {
  const std::vector<Margins> margins = plane_margins(self, padding, axes);
  for (int64_t axis = 0; axis < axes; ++axis) {
    require(std::max(margins[axis].before, margins[axis].after) < self.size(axis - axes),
            "a reflection must be shorter than the input");
  }
  require(padded_plane(self, margins) != Dims(axes, 0), "the padding leaves nothing of any axis");
  return pad_from_edges(self, margins, mirrored);
}

template <int64_t axes>
Tensor replication_pad(const Tensor& self, const Dims& padding) {
  const std::vector<Margins> margins = plane_margins(self, padding, axes);
  require(!has_dim(padded_plane(self, margins), 0), "the padding leaves nothing of an axis");
  return pad_from_edges(self, margins, clamped);
}

Tensor constant_pad(const Tensor& self, const Dims& padding, const Scalar& value) {
  require(padding.size() % 2 == 0, "the padding needs two entries for each axis");
  require(std::ssize(padding) <= 2 * self.rank(), "the padding has more axes than the input");
  const std::vector<Margins> margins = margins_of(padding);
  Tensor kept = self;
  int64_t dim = self.rank() - std::ssize(margins);
  for (const Margins& margin : margins) {
    const Margins cut{std::min<int64_t>(margin.before, 0), std::min<int64_t>(margin.after, 0)};
    const int64_t length = cut.around(self.sizes[dim]);
    require(length >= 0, "the padding cuts off more than there is");
    kept = kept.narrowed(dim++, -cut.before, length);
  }
  const Dims sizes = with_plane(self.sizes, padded_plane(self, margins));
  const bool only_cuts = sizes == kept.sizes;
  Tensor output = only_cuts ? kept.empty_like() : self.new_empty(sizes, self.suggested_format());
  if (!only_cuts) output.fill(value);
  copy_padded(output, self, margins, inside);
  return output;
}

}  // namespace

void register_padding(Registry& registry) {
  registry.add("constant_pad_nd.default", constant_pad);
  registry.add("reflection_pad1d.default", reflection_pad<1>);
  registry.add("reflection_pad2d.default", reflection_pad<2>);
  registry.add("reflection_pad3d.default", reflection_pad<3>);
  registry.add("replication_pad2d.default", replication_pad<2>);
  registry.add("replication_pad3d.default", replication_pad<3>);
}

}  // namespace conform::oracle
