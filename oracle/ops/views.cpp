#include "oracle/ops/views.h"

#include <algorithm>

#include "oracle/ops/ops.h"

namespace conform::oracle {
namespace {

Tensor without_dims(const Tensor& self, const Dims& dims) {
  Dims kept = all_dims(self.rank());
  std::erase_if(kept, [&](int64_t dim) { return has_dim(dims, dim); });
  return self.permuted(kept);
}

Tensor alias(const Tensor& self) { return self; }

Tensor expand(const Tensor& self, Dims size, bool /*implicit*/) {
  const int64_t added = std::ssize(size) - self.rank();
  require(added >= 0, "fewer sizes are given than the tensor has dimensions");
  for (int64_t dim = 0; dim < std::ssize(size); ++dim) {
    if (size[dim] == -1 && dim >= added) size[dim] = self.sizes[dim - added];
    require(size[dim] >= 0, "a size is negative");
  }
  checked_numel(size);
  return self.expanded(size);
}

Tensor as_strided(const Tensor& self, const Dims& size, const Dims& stride,
                  std::optional<int64_t> storage_offset) {
  require(size.size() == stride.size(), "sizes and strides differ in length");
  Tensor view = self.view({size, stride}, storage_offset.value_or(self.offset));
  require(view.offset >= 0, "the storage offset is negative");
  for (int64_t dim = 0; dim < view.rank(); ++dim) {
    require(size[dim] >= 0, "a size is negative");
    require(stride[dim] >= 0, "a stride is negative");
  }
  require(
      checked_numel(size) == 0 || checked_add(view.offset, view.extent()) <= self.storage->size(),
      "the view reaches beyond the storage");
  return view;
}

Tensor diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const Dims dims = wrap_dims({dim1, dim2}, self.rank());
  const int64_t rows = self.sizes[dims[0]];
  const int64_t columns = self.sizes[dims[1]];
  offset = std::clamp(offset, -rows, columns);
  const int64_t first_row = std::max<int64_t>(-offset, 0);
  const int64_t first_column = std::max<int64_t>(offset, 0);
  const int64_t length = std::min(rows - first_row, columns - first_column);
  const Tensor square =
      length == 0
          ? self
          : self.narrowed(dims[0], first_row, length).narrowed(dims[1], first_column, length);
  Tensor view = without_dims(square, dims);
  view.sizes.push_back(length);
  view.strides.push_back(checked_add(self.strides[dims[0]], self.strides[dims[1]]));
  return view;
}

Tensor permute(const Tensor& self, const Dims& dims) {
  require(std::ssize(dims) == self.rank(), "the order must name every dimension");
  return self.permuted(wrap_dims(dims, self.rank()));
}

Tensor squeeze(const Tensor& self, const Dims& dims) {
  Dims dropped = wrap_dims(dims, self.rank());
  std::erase_if(dropped, [&](int64_t dim) { return self.rank() == 0 || self.sizes[dim] != 1; });
  return without_dims(self, dropped);
}

Outputs split_with_sizes(const Tensor& self, const Dims& lengths, int64_t dim) {
  const int64_t size = self.size(dim);
  Outputs parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    require(length >= 0 && length <= size - start, "a part's size is out of range");
    parts.emplace_back(self.narrowed(wrap_dim(dim, self.rank()), start, length));
    start += length;
  }
  require(start == size, "the parts do not add up to the size");
  return parts;
}

/// Works out the one size that may be given as -1.
Dims complete_sizes(Dims sizes, int64_t numel) {
  const auto open = std::find(sizes.begin(), sizes.end(), -1);
  if (open != sizes.end()) *open = 1;
  for (const int64_t size : sizes) require(size >= 0, "a size is negative");
  if (open != sizes.end()) {
    require(checked_numel(sizes) > 0, "the open size could be anything");
    *open = numel / checked_numel(sizes);
  }
  require(checked_numel(sizes) == numel, "the sizes do not give the number of elements");
  return sizes;
}

/// The same elements in as few dimensions as their strides allow.
Layout coalesced(const Layout& layout) {
  Layout runs;
  for (int64_t dim = 0; dim < layout.rank(); ++dim) {
    const int64_t size = layout.sizes[dim];
    if (size == 1) continue;
    if (runs.rank() > 0 && runs.strides.back() == size * layout.strides[dim]) {
      runs.sizes.back() *= size;
      runs.strides.back() = layout.strides[dim];
    } else {
      runs.sizes.push_back(size);
      runs.strides.push_back(layout.strides[dim]);
    }
  }
  return runs;
}

/// Each new dimension is cut from one evenly spaced run of elements, and cannot span two.
Tensor view(const Tensor& self, const Dims& size) {
  Layout layout = Layout::packed(complete_sizes(size, self.numel()));
  if (self.numel() <= 1) return self.view(layout, self.offset);
  const Layout runs = coalesced(self);
  int64_t run = runs.rank() - 1;
  int64_t taken = 1;
  for (int64_t dim = layout.rank() - 1; dim >= 0; --dim) {
    if (taken == runs.sizes[run] && layout.sizes[dim] > 1) {
      --run;
      taken = 1;
    }
    layout.strides[dim] = taken * runs.strides[run];
    taken *= layout.sizes[dim];
    require(runs.sizes[run] % taken == 0, "the strides allow no such view");
  }
  return self.view(layout, self.offset);
}

Tensor resize(Destination into, const Tensor& self, const Dims& size,
              std::optional<MemoryFormat> format) {
  if (format || size != self.sizes) {
    into.tensor->resize(Layout::packed(size, format.value_or(MemoryFormat::Contiguous)));
  }
  return *into.tensor;
}

}  // namespace

Tensor select(const Tensor& self, int64_t dim, int64_t index) {
  const int64_t size = self.size(dim);
  require(index >= -size && index < size, "the index is out of range");
  dim = wrap_dim(dim, self.rank());
  return without_dims(self.narrowed(dim, index < 0 ? index + size : index, 1), {dim});
}

Tensor slice(const Tensor& self, int64_t dim, std::optional<int64_t> start,
             std::optional<int64_t> end, int64_t step) {
  const int64_t size = self.size(dim);
  require(step > 0, "the step must be positive");
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t first = place(start.value_or(0));
  const int64_t length = std::max<int64_t>(place(end.value_or(size)) - first, 0);
  // A step beyond the size picks the same one element, and cannot overflow the stride.
  step = std::min(step, std::max<int64_t>(size, 1));
  return self.narrowed(wrap_dim(dim, self.rank()), first, length, step);
}

Tensor unsqueeze(Tensor self, int64_t dim) {
  dim = wrap_dim(dim, self.rank() + 1);
  const int64_t stride =
      dim == self.rank() ? 1 : checked_multiply(self.sizes[dim], self.strides[dim]);
  self.sizes.insert(self.sizes.begin() + dim, 1);
  self.strides.insert(self.strides.begin() + dim, stride);
  return self;
}

void register_views(Registry& registry) {
  registry.add("alias.default", alias);
  registry.add("as_strided.default", as_strided);
  registry.add("diagonal.default", diagonal);
  registry.add("expand.default", expand);
  registry.add("permute.default", permute);
  registry.add("resize_.default", resize);
  registry.add("select.int", select);
  registry.add("slice.Tensor", slice);
  registry.add("split_with_sizes.default", split_with_sizes);
  registry.add("squeeze.dim", [](const Tensor& self, int64_t dim) { return squeeze(self, {dim}); });
  registry.add("squeeze.dims", squeeze);
  registry.add("unsqueeze.default", unsqueeze);
  registry.add("view.default", view);
}

}  // namespace conform::oracle
