#include "oracle/tensor/layout.h"

#include <algorithm>
#include <compare>
#include <utility>

#include "oracle/refusal.h"

// An "order" lists dimensions from the one that varies fastest in memory to the slowest.

namespace conform::oracle {
namespace {

bool suits_rank(MemoryFormat format, int64_t rank) {
  if (format == MemoryFormat::ChannelsLast) return rank == 4;
  return format != MemoryFormat::ChannelsLast3d || rank == 5;
}

bool has_channels_last(MemoryFormat format) { return format >= MemoryFormat::ChannelsLast; }

Dims order_of(MemoryFormat format, int64_t rank) {
  Dims order = all_dims(rank);
  std::reverse(order.begin(), order.end());
  if (has_channels_last(format)) std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  return order;
}

Layout packed_in_order(const Dims& sizes, const Dims& order) {
  Layout layout{sizes, Dims(sizes.size(), 1)};
  for (std::size_t i = 1; i < order.size(); ++i) {
    const int64_t inner = order[i - 1];
    layout.strides[order[i]] =
        checked_multiply(layout.strides[inner], std::max<int64_t>(sizes[inner], 1));
  }
  return layout;
}

bool is_packed_in_order(const Layout& layout, const Dims& order) {
  int64_t expected = 1;
  for (const int64_t dim : order) {
    if (layout.sizes[dim] != 1 && layout.strides[dim] != expected) return false;
    expected = saturating_product(expected, layout.sizes[dim]);
  }
  return true;
}

/// `less` if dimension `a` lies inside `b`; `unordered` if no guide tells.
std::partial_ordering nesting(int64_t a, int64_t b, const Dims& sizes,
                              const std::vector<Dims>& guides) {
  for (const Dims& strides : guides) {
    if (strides[a] == 0 || strides[b] == 0) continue;
    if (strides[a] != strides[b]) return strides[a] <=> strides[b];
    if (sizes[a] > sizes[b]) return std::partial_ordering::greater;
  }
  return std::partial_ordering::unordered;
}

/// Whether the strides grow along the format's order. Ties are read as row-major.
bool resembles(const Layout& layout, MemoryFormat format) {
  if (!suits_rank(format, layout.rank()) || layout.numel() == 0) return false;
  const int64_t channel_stride = layout.strides[1];
  int64_t reached = channel_stride;
  for (const int64_t dim : order_of(format, layout.rank())) {
    if (layout.strides[dim] < reached || (dim == 0 && reached == channel_stride)) return false;
    reached = saturating_product(layout.strides[dim], layout.sizes[dim]);
  }
  return channel_stride != 0;
}

}  // namespace

Layout Layout::packed(const Dims& sizes, MemoryFormat format) {
  require(format != MemoryFormat::Preserve, "there is no memory format to preserve");
  require(suits_rank(format, std::ssize(sizes)), "the memory format needs another rank");
  return packed_in_order(sizes, order_of(format, std::ssize(sizes)));
}

Layout Layout::packed_like(const Dims& sizes, const std::vector<Dims>& guides) {
  // The relation is not transitive, so the result depends on the way of sorting. PyTorch's is by
  // insertion, where a dimension jumps over those that it cannot be compared with.
  Dims order = order_of(MemoryFormat::Contiguous, std::ssize(sizes));
  for (std::size_t next = 1; next < order.size(); ++next) {
    std::size_t at = next;
    for (std::size_t before = next; before-- > 0;) {
      const std::partial_ordering found = nesting(order[before], order[at], sizes, guides);
      if (std::is_lt(found)) break;
      if (std::is_gt(found)) std::swap(order[before], order[std::exchange(at, before)]);
    }
  }
  return packed_in_order(sizes, order);
}

int64_t Layout::size(int64_t dim) const {
  require(rank() > 0, "a 0-d tensor has no dimensions");
  return sizes[wrap_dim(dim, rank())];
}

int64_t Layout::extent() const {
  if (numel() == 0) return 0;
  int64_t extent = 1;
  for (int64_t dim = 0; dim < rank(); ++dim) {
    extent = checked_add(extent, checked_multiply(sizes[dim] - 1, strides[dim]));
  }
  return extent;
}

bool Layout::is_contiguous(MemoryFormat format) const {
  if (!has_channels_last(format) && numel() == 0) return true;
  return suits_rank(format, rank()) && is_packed_in_order(*this, order_of(format, rank()));
}

bool Layout::is_dense() const {
  Dims order = all_dims(rank());
  std::sort(order.begin(), order.end(),
            [&](int64_t a, int64_t b) { return strides[a] < strides[b]; });
  return numel() == 0 || is_packed_in_order(*this, order);
}

bool Layout::is_expanded() const {
  for (int64_t dim = 0; dim < rank(); ++dim) {
    if (strides[dim] == 0 && sizes[dim] > 1) return numel() > 0;
  }
  return false;
}

MemoryFormat Layout::suggested_format() const {
  for (const MemoryFormat format : {MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d}) {
    if (resembles(*this, format)) return format;
  }
  return MemoryFormat::Contiguous;
}

Layout Layout::of_copy(MemoryFormat format) const {
  if (format != MemoryFormat::Preserve) return packed(sizes, format);
  return is_dense() ? *this : packed_like(sizes, {strides});
}

}  // namespace conform::oracle
