// Operators that read or write where another tensor says. That each index is in range depends on
// data, so a kernel rejects only where no index could be.

#include <algorithm>

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/selection.h"

namespace conform::metaops {
namespace {

/// Gather and scatter take a 0-d tensor as a vector of one.
Sizes at_least_1d(const TensorMeta& tensor) { return tensor.rank() == 0 ? Sizes{1} : tensor.sizes; }

/// Requires that the index lies within the tensor, in each dimension but the one that it indexes.
void require_within(Context& context, const TensorMeta& index, const TensorMeta& tensor,
                    std::optional<std::int64_t> indexed_dim) {
  const Sizes inner = at_least_1d(index);
  const Sizes outer = at_least_1d(tensor);
  context.require(inner.size() == outer.size(), "the index has another number of dimensions");
  for (std::int64_t dim = 0; dim < std::ssize(inner); ++dim) {
    if (dim == indexed_dim) {
      require_indexable(context, outer[dim], index.sizes);
    } else {
      context.require(inner[dim] <= outer[dim], "the index is larger than the tensor");
    }
  }
}

/// The checks that gather and scatter share. It says whether the index has any elements.
bool check_index(Context& context, const TensorMeta& self, std::int64_t dim,
                 const TensorMeta& index) {
  dim = wrap_dim(context, dim, self.rank());
  require_same_device(context, {self, index});
  if (context.guard(index.is_empty())) return false;
  require_index_dtype(context, index);
  require_within(context, index, self, dim);
  return true;
}

TensorMeta gather(Context& context, const TensorMeta& self, std::int64_t dim,
                  const TensorMeta& index) {
  check_index(context, self, dim, index);
  return allocate_as(context, self, index.sizes);
}

TensorMeta scatter(Context& context, const TensorMeta& self, std::int64_t dim,
                   const TensorMeta& index, const TensorMeta& source) {
  require_alike(context, {self, source});
  if (check_index(context, self, dim, index)) require_within(context, index, source, std::nullopt);
  return allocate_as(context, self, self.sizes);
}

TensorMeta scatter_value(Context& context, const TensorMeta& self, std::int64_t dim,
                         const TensorMeta& index, const Scalar& value) {
  if (check_index(context, self, dim, index)) require_fits(context, value, self.dtype);
  return allocate_as(context, self, self.sizes);
}

TensorMeta scatter_reduce(Context& context, const TensorMeta& self, std::int64_t dim,
                          const TensorMeta& index, const TensorMeta& source,
                          const std::string& reduction) {
  const bool compares =
      reduction == "amax" || reduction == "amin" || reduction == "max" || reduction == "min";
  context.require(compares || reduction == "sum" || reduction == "prod" || reduction == "mean",
                  "the reduction is unknown");
  if (reduction == "mean") require_kernel(self.dtype, kNumbers);
  if (compares) require_kernel_unless(context, index.is_empty(), self.dtype, kOrdered);
  return scatter(context, self, dim, index, source);
}

TensorMeta index_select(Context& context, const TensorMeta& self, std::int64_t dim,
                        const TensorMeta& index) {
  dim = wrap_dim(context, dim, self.rank());
  require_rank(context, index, 0, 1);
  require_same_device(context, {self, index});
  require_index_dtype(context, index);
  Sizes sizes = self.sizes;
  if (sizes.empty()) {
    context.require(index.numel() == 1, "a 0-d tensor takes one index");
  } else {
    require_indexable(context, sizes[dim], index.sizes);
    sizes[dim] = index.numel();
  }
  return allocate_as(context, self, sizes);
}

TensorMeta masked_scatter(Context& context, const TensorMeta& self, const TensorMeta& mask,
                          const TensorMeta& source) {
  context.require(mask.dtype == DType::Bool, "the mask must be a bool tensor");
  require_alike(context, {self, source});
  require_same_device(context, {self, mask});
  return allocate_as(context, self, broadcast_sizes(context, self.sizes, mask.sizes));
}

TensorMeta nonzero(Context& context, const TensorMeta& self) {
  TensorMeta result =
      allocate(context, {kOpenStandIn, self.rank()}, {1, kOpenStandIn}, DType::Int64, self.device);
  result.open_dims = {{0, 0, self.numel()}};
  return result;
}

TensorMeta index_by_tensors(Context& context, const TensorMeta& self, const IndexList& indices) {
  context.require(!indices.empty(), "at least one index is needed");
  const std::vector<TensorMeta> operands = selection_operands(context, self, indices);
  TensorMeta result = elementwise(context, operands, self.dtype);
  result.open_dims = operands[0].open_dims;
  return result;
}

/// One value under one mask is a masked fill, which converts the value as it does a number.
const TensorMeta* mask_to_fill(Context& context, const TensorMeta& self, const IndexList& indices,
                               const TensorMeta& values) {
  const auto is_given = [](const OptionalTensor& index) { return index.has_value(); };
  if (std::ranges::count_if(indices, is_given) != 1 || !values.device.is_cpu()) return nullptr;
  const TensorMeta& index = **std::ranges::find_if(indices, is_given);
  return is_mask(index) && index.device == self.device && context.guard(values.numel() == 1)
             ? &index
             : nullptr;
}

TensorMeta index_put(Context& context, const TensorMeta& self, const IndexList& indices,
                     const TensorMeta& values, bool accumulate) {
  context.require(std::ssize(indices) <= self.rank(), "there are too many indices");
  if (const TensorMeta* mask =
          accumulate ? nullptr : mask_to_fill(context, self, indices, values)) {
    context.require(mask->dtype == DType::Bool, "the mask must be a bool tensor");
    if (mask->rank() > 0) selection_operands(context, self, indices);
    return allocate_like(context, self);
  }
  TensorMeta target = selection_operands(context, self, indices).front();
  context.require(values.dtype == self.dtype, "the values have another dtype");
  if (values.rank() > 0) require_same_device(context, {self, values});
  for (const OpenDim& open : target.open_dims) {
    // The mask must pick as many elements as there are values for.
    const std::int64_t from_end = static_cast<std::int64_t>(open.dim) - target.rank();
    if (-from_end > values.rank()) continue;
    target.sizes[open.dim] = values.size(from_end);
    context.require(values.size(from_end) <= max(open.max, 1), "there are too many values");
  }
  require_expandable(context, values.sizes, target.sizes);
  return allocate_like(context, self);
}

}  // namespace

void add_indexing(KernelTable& table) {
  table.set("gather", gather);
  table.set({"scatter.src", "scatter_add"}, scatter);
  table.set("scatter.value", scatter_value);
  table.set("scatter_reduce.two", scatter_reduce);
  table.set("index_select", index_select);
  table.set("masked_scatter", masked_scatter);
  table.set("nonzero", nonzero);
  table.set("index.Tensor", index_by_tensors);
  table.set("index_put", index_put);
}

}  // namespace conform::metaops
