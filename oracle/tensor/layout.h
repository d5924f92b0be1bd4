#pragma once

#include <vector>

#include "oracle/tensor/shape.h"

namespace conform::oracle {

/// In the order of `memory_format_names`.
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

/// Where the elements of a tensor lie.
struct Layout {
  Dims sizes;
  Dims strides;

  /// Without gaps. A format that does not suit the rank rejects the call.
  static Layout packed(const Dims& sizes, MemoryFormat format = MemoryFormat::Contiguous);
  /// Without gaps, and with the dimensions nested as in the guides. Each guide holds strides for
  /// `sizes`; an earlier one has the say wherever it tells two dimensions apart.
  static Layout packed_like(const Dims& sizes, const std::vector<Dims>& guides);

  int64_t rank() const { return std::ssize(sizes); }
  int64_t numel() const { return element_count(sizes); }
  /// The dimension may count from the end.
  int64_t size(int64_t dim) const;
  /// From the first element to just past the last.
  int64_t extent() const;

  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// Contiguous under some order of the dimensions.
  bool is_dense() const;
  /// It repeats elements by a stride of zero, and so cannot be written.
  bool is_expanded() const;
  /// The format that the strides resemble, gaps or not.
  MemoryFormat suggested_format() const;
  /// The layout of a copy in the given format. `Preserve` keeps the order of the dimensions.
  Layout of_copy(MemoryFormat format) const;
};

}  // namespace conform::oracle
