#include "metaops/rules/selection.h"

#include <algorithm>

#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/reshape.h"

namespace conform::metaops {
namespace {

struct Selection {
  Dims dims;  ///< those that are indexed
  std::vector<TensorMeta> indices;
  Sizes shape;                      ///< what the indices broadcast to
  std::optional<Size> most_picked;  ///< by a mask, if that decides the last size of the shape

  /// The shape takes the place of the indexed dimensions if those are adjacent, and else leads.
  std::size_t position() const {
    return !dims.empty() && dims.back() - dims.front() + 1 == std::ssize(dims) ? dims.front() : 0;
  }
};

void add_index(Context& context, const TensorMeta& self, const TensorMeta& index, std::int64_t dim,
               Selection& selection) {
  context.require(index.device == self.device || index.device.is_cpu(),
                  "an index must lie on the CPU or with the tensor");
  if (is_mask(index)) {
    require_sizes(context, index, part(self.sizes, dim, dim + index.rank()));
    if (index.rank() == 0) return;
    selection.most_picked = max(selection.most_picked.value_or(0), index.numel());
  } else {
    require_index_dtype(context, index);
    selection.shape = broadcast_sizes(context, selection.shape, index.sizes);
  }
  selection.indices.push_back(index);
}

/// A mask stands for vectors as long as it has true elements. They broadcast with the other
/// indices, so the length stays open unless those settle it.
void replace_masks(Context& context, Selection& selection) {
  if (selection.shape.empty()) selection.shape = {1};
  Size& length = selection.shape.back();
  if (context.guard(length == 1)) {
    length = kOpenStandIn;
  } else {
    selection.most_picked.reset();
  }
  for (TensorMeta& index : selection.indices) {
    if (!is_mask(index)) continue;
    context.require(selection.most_picked.has_value() || length == 0 || !index.is_empty(),
                    "an empty mask does not broadcast with the other indices");
    index = allocate(context, {length}, DType::Int64, index.device);
  }
}

Selection selection_of(Context& context, const TensorMeta& self, const IndexList& indices) {
  context.require(std::ssize(indices) <= self.rank(), "there are too many indices");
  Selection selection;
  std::int64_t dim = 0;
  for (const OptionalTensor& index : indices) {
    const std::int64_t end = dim + (index && is_mask(*index) ? index->rank() : 1);
    context.require(end <= self.rank(), "there are too many indices");
    if (index) add_index(context, self, *index, dim, selection);
    for (; dim < end; ++dim) {
      if (index) selection.dims.push_back(dim);
    }
  }
  context.require(!selection.dims.empty() || self.is_empty(), "at least one index is needed");
  if (selection.most_picked) replace_masks(context, selection);
  for (const std::int64_t indexed : selection.dims) {
    if (!selection.most_picked) require_indexable(context, self.sizes[indexed], selection.shape);
  }
  return selection;
}

TensorMeta source_of(const TensorMeta& self, const Selection& selection) {
  TensorMeta source = view_of(self, {}, {});
  for (std::int64_t dim = 0; dim < self.rank(); ++dim) {
    if (std::ranges::count(selection.dims, dim) != 0) continue;
    source.sizes.push_back(self.sizes[dim]);
    source.strides.push_back(self.strides[dim]);
  }
  const std::size_t at = selection.position();
  const Sizes& shape = selection.shape;
  source.sizes.insert(source.sizes.begin() + at, shape.begin(), shape.end());
  source.strides.insert(source.strides.begin() + at, shape.size(), 0);
  if (selection.most_picked)
    source.open_dims = {{at + shape.size() - 1, 0, *selection.most_picked}};
  return source;
}

}  // namespace

bool is_mask(const TensorMeta& index) {
  return index.dtype == DType::Bool || index.dtype == DType::UInt8;
}

void require_index_dtype(Context& context, const TensorMeta& index) {
  context.require(index.dtype == DType::Int32 || index.dtype == DType::Int64,
                  "an index must be int32 or int64");
}

void require_indexable(Context& context, Size size, const Sizes& index_sizes) {
  context.require(size > 0 || !all_at_least(index_sizes, 1),
                  "no index is in range for an empty dimension");
}

std::vector<TensorMeta> selection_operands(Context& context, const TensorMeta& self,
                                           const IndexList& indices) {
  const Selection selection = selection_of(context, self, indices);
  std::vector<TensorMeta> operands{source_of(self, selection)};
  Sizes lined_up = concatenate(Sizes(selection.position(), 1), selection.shape);
  lined_up.resize(operands[0].rank(), 1);
  for (const TensorMeta& given : selection.indices) {
    TensorMeta index =
        view_of(given, selection.shape, broadcast_strides(context, given, selection.shape));
    index.device = self.device;
    operands.push_back(reshaped_view(context, converted(context, index, DType::Int64), lined_up));
  }
  return operands;
}

}  // namespace conform::metaops
