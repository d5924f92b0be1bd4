// Operators that give another look at the same storage, write through one, or ask about one.

#include <algorithm>

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/reshape.h"

namespace conform::metaops {
namespace {

/// For operators that have no meaning on a 0-d tensor.
std::int64_t existing_dim(Context& context, const TensorMeta& self, std::int64_t dim) {
  context.require(self.rank() > 0, "a 0-d tensor has no dimensions");
  return wrap_dim(context, dim, self.rank());
}

TensorMeta without_dim(TensorMeta tensor, std::int64_t dim) {
  tensor.sizes.erase(tensor.sizes.begin() + dim);
  tensor.strides.erase(tensor.strides.begin() + dim);
  return tensor;
}

TensorMeta alias(Context& /*context*/, const TensorMeta& self) { return self; }

TensorMeta expand(Context& context, const TensorMeta& self, Sizes sizes) {
  const std::int64_t added = std::ssize(sizes) - self.rank();
  context.require(added >= 0, "expand cannot drop dimensions");
  for (std::int64_t dim = 0; dim < self.rank(); ++dim) {
    if (context.guard(sizes[added + dim] == -1)) sizes[added + dim] = self.sizes[dim];
  }
  context.require(all_at_least(sizes, 0), "a size is negative");
  require_expandable(context, self.sizes, sizes);
  context.require(product(sizes) >= 0, "the number of elements overflows int64");
  Sizes strides = broadcast_strides(context, self, sizes);
  for (std::int64_t dim = added - 1; dim >= 0 && self.rank() > 0; --dim) {
    if (context.guard(sizes[dim] == 1)) strides[dim] = sizes[dim + 1] * strides[dim + 1];
  }
  return view_of(self, sizes, strides);
}

TensorMeta as_strided(Context& context, const TensorMeta& self, const Sizes& sizes,
                      const Sizes& strides, std::optional<Size> offset) {
  context.require(sizes.size() == strides.size(), "sizes and strides differ in length");
  TensorMeta view = view_of(self, sizes, strides);
  view.offset = offset.value_or(self.offset);
  context.require(all_at_least(sizes, 0) && all_at_least(strides, 0) && view.offset >= 0,
                  "a size, a stride or the offset is negative");
  if (context.guard(view.numel() == 0)) return view;
  // A case's storage ends with its last element.
  const Size available = context.guard(self.is_empty()) ? self.offset : storage_end(self);
  context.require(storage_end(view) <= available, "the view reaches past the storage");
  return view;
}

TensorMeta permute(Context& context, const TensorMeta& self, const Dims& dims) {
  context.require(std::ssize(dims) == self.rank(), "permute must name every dimension");
  dim_mask(context, dims, self.rank());
  TensorMeta view = view_of(self, {}, {});
  for (const std::int64_t dim : dims) {
    view.sizes.push_back(self.size(dim));
    view.strides.push_back(self.strides[wrap_dim(context, dim, self.rank())]);
  }
  return view;
}

TensorMeta squeeze_dims(Context& context, const TensorMeta& self, const Dims& dims) {
  const std::vector<bool> named = dim_mask(context, dims, self.rank());
  TensorMeta view = self;
  for (std::int64_t dim = self.rank() - 1; dim >= 0; --dim) {
    if (named[dim] && context.guard(self.sizes[dim] == 1)) view = without_dim(view, dim);
  }
  return view;
}

TensorMeta squeeze_dim(Context& context, const TensorMeta& self, std::int64_t dim) {
  return squeeze_dims(context, self, {dim});
}

TensorMeta unsqueeze(Context& context, const TensorMeta& self, std::int64_t dim) {
  dim = wrap_dim(context, dim, self.rank() + 1);
  TensorMeta view = self;
  view.sizes.insert(view.sizes.begin() + dim, 1);
  view.strides.insert(view.strides.begin() + dim,
                      dim < self.rank() ? self.sizes[dim] * self.strides[dim] : 1);
  return view;
}

TensorMeta select_index(Context& context, const TensorMeta& self, std::int64_t dim, Size index) {
  dim = existing_dim(context, self, dim);
  const Size size = self.sizes[dim];
  context.require(index >= -size && index < size, "the index is out of range");
  return without_dim(narrowed(self, dim, index % size, 1), dim);
}

TensorMeta slice(Context& context, const TensorMeta& self, std::int64_t dim,
                 std::optional<Size> start, std::optional<Size> end, Size step) {
  dim = existing_dim(context, self, dim);
  context.require(step > 0, "the step must be positive");
  const Size size = self.sizes[dim];
  const auto position = [&](Size index) {
    return context.guard(index < 0) ? max(index + size, 0) : min(index, size);
  };
  const Size first = start ? position(*start) : 0;
  const Size span = max((end ? position(*end) : size) - first, 0);
  TensorMeta view = narrowed(self, dim, first, ceil_divide(span, step));
  view.strides[dim] *= step;
  return view;
}

Outputs split_with_sizes(Context& context, const TensorMeta& self, const Sizes& lengths,
                         std::int64_t dim) {
  dim = existing_dim(context, self, dim);
  context.require(all_at_least(lengths, 0), "a length is negative");
  Outputs pieces;
  Size start = 0;
  for (const Size length : lengths) {
    pieces.emplace_back(narrowed(self, dim, start, length));
    start += length;
  }
  context.require(start == self.sizes[dim], "the lengths do not add up to the size");
  return pieces;
}

TensorMeta diagonal(Context& context, const TensorMeta& self, Size offset, std::int64_t row_dim,
                    std::int64_t column_dim) {
  row_dim = wrap_dim(context, row_dim, self.rank());
  column_dim = wrap_dim(context, column_dim, self.rank());
  context.require(row_dim != column_dim, "a diagonal needs two different dimensions");
  const Size first_row = max(-offset, 0);
  const Size first_column = max(offset, 0);
  const Size length =
      max(min(self.sizes[row_dim] - first_row, self.sizes[column_dim] - first_column), 0);
  TensorMeta view =
      without_dim(without_dim(self, std::max(row_dim, column_dim)), std::min(row_dim, column_dim));
  if (context.guard(length > 0)) {
    view.offset += first_row * self.strides[row_dim] + first_column * self.strides[column_dim];
  }
  view.sizes.push_back(length);
  view.strides.push_back(self.strides[row_dim] + self.strides[column_dim]);
  return view;
}

/// A copy of `self` with `source` written into one of its views.
TensorMeta scatter_into(Context& context, const TensorMeta& self, const TensorMeta& part_of_self,
                        const TensorMeta& source) {
  require_sizes(context, source, part_of_self.sizes);
  require_has_data(context, source, self.device);
  return clone_with_strides(context, self);
}

TensorMeta select_scatter(Context& context, const TensorMeta& self, const TensorMeta& source,
                          std::int64_t dim, Size index) {
  return scatter_into(context, self, select_index(context, self, dim, index), source);
}

TensorMeta slice_scatter(Context& context, const TensorMeta& self, const TensorMeta& source,
                         std::int64_t dim, std::optional<Size> start, std::optional<Size> end,
                         Size step) {
  return scatter_into(context, self, slice(context, self, dim, start, end, step), source);
}

Size sym_size(Context& /*context*/, const TensorMeta& self, std::int64_t dim) {
  return self.size(dim);
}

Size sym_stride(Context& context, const TensorMeta& self, std::int64_t dim) {
  return self.strides[existing_dim(context, self, dim)];
}

Size sym_numel(Context& /*context*/, const TensorMeta& self) { return self.numel(); }
Size sym_storage_offset(Context& /*context*/, const TensorMeta& self) { return self.offset; }

Condition sym_is_contiguous(Context& /*context*/, const TensorMeta& self, MemoryFormat format) {
  return is_contiguous(self, format);
}

UnknownNumber first_element(Context& context, const TensorMeta& self) {
  context.require(!self.is_empty(), "an empty tensor has no element to read");
  require_has_data(context, self, Device{});
  return {};
}

}  // namespace

void add_views(KernelTable& table) {
  table.set("alias", alias);
  table.set("expand", expand);
  table.set("as_strided", as_strided);
  table.set("permute", permute);
  table.set("squeeze.dim", squeeze_dim);
  table.set("squeeze.dims", squeeze_dims);
  table.set("unsqueeze", unsqueeze);
  table.set("select.int", select_index);
  table.set("slice.Tensor", slice);
  table.set("split_with_sizes", split_with_sizes);
  table.set("diagonal", diagonal);
  table.set("view", reshaped_view);
  table.set("select_scatter", select_scatter);
  table.set("slice_scatter", slice_scatter);
  table.set("sym_size.int", sym_size);
  table.set("sym_stride.int", sym_stride);
  table.set("sym_numel", sym_numel);
  table.set("sym_storage_offset", sym_storage_offset);
  table.set("sym_is_contiguous", sym_is_contiguous);
  table.set("_local_scalar_dense", first_element);
}

}  // namespace conform::metaops
