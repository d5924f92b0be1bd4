// Operators that work along dimensions: reductions, scans, softmax and sorting.

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/outputs.h"

namespace conform::metaops {
namespace {

using OptionalDims = std::optional<Dims>;
using OptionalDType = std::optional<DType>;
using DimMask = std::vector<bool>;

/// No list, or an empty one, names every dimension.
DimMask reduced_dims(Context& context, const TensorMeta& self, const OptionalDims& dims) {
  if (!dims || dims->empty()) return DimMask(self.rank(), true);
  return dim_mask(context, *dims, self.rank());
}

TensorMeta reduce(Context& context, const TensorMeta& self, const DimMask& reduced, bool keepdim,
                  DType dtype) {
  Sizes sizes;
  for (std::int64_t dim = 0; dim < self.rank(); ++dim) {
    if (!reduced[dim] || keepdim) sizes.push_back(reduced[dim] ? 1 : self.sizes[dim]);
  }
  return allocate(context, sizes, dtype, self.device);
}

/// For reductions that pick an element, and so have no result for none.
TensorMeta pick(Context& context, const TensorMeta& self, const OptionalDims& dims, bool keepdim,
                DType dtype) {
  const DimMask reduced = reduced_dims(context, self, dims);
  for (std::int64_t dim = 0; dim < self.rank(); ++dim) {
    context.require(!reduced[dim] || self.sizes[dim] > 0, "an empty dimension has no extreme");
  }
  return reduce(context, self, reduced, keepdim, dtype);
}

DType total_dtype(const TensorMeta& self, OptionalDType dtype) {
  return dtype.value_or(is_inexact(self.dtype) ? self.dtype : DType::Int64);
}

TensorMeta sum(Context& context, const TensorMeta& self, const OptionalDims& dims, bool keepdim,
               OptionalDType dtype) {
  return reduce(context, self, reduced_dims(context, self, dims), keepdim,
                total_dtype(self, dtype));
}

TensorMeta prod(Context& context, const TensorMeta& self, OptionalDType dtype) {
  return sum(context, self, std::nullopt, false, dtype);
}

TensorMeta prod_dim(Context& context, const TensorMeta& self, std::int64_t dim, bool keepdim,
                    OptionalDType dtype) {
  return sum(context, self, Dims{dim}, keepdim, dtype);
}

TensorMeta mean_dims(Context& context, const TensorMeta& self, const OptionalDims& dims,
                     bool keepdim, OptionalDType dtype) {
  context.require(is_inexact(dtype.value_or(self.dtype)), "a mean needs an inexact dtype");
  return sum(context, self, dims, keepdim, dtype);
}

TensorMeta mean(Context& context, const TensorMeta& self, OptionalDType dtype) {
  return mean_dims(context, self, std::nullopt, false, dtype);
}

TensorMeta var(Context& context, const TensorMeta& self, const OptionalDims& dims,
               const std::optional<Scalar>& correction, bool keepdim) {
  context.require(is_inexact(self.dtype), "a variance needs an inexact dtype");
  require_fits(context, correction.value_or(1), DType::Float64);
  return sum(context, self, dims, keepdim, real_dtype(self.dtype));
}

TensorMeta any_dims(Context& context, const TensorMeta& self, const OptionalDims& dims,
                    bool keepdim) {
  // Here an empty list names no dimension.
  const DimMask reduced = dims ? dim_mask(context, *dims, self.rank()) : DimMask(self.rank(), true);
  return reduce(context, self, reduced, keepdim,
                self.dtype == DType::UInt8 ? DType::UInt8 : DType::Bool);
}

TensorMeta any_dim(Context& context, const TensorMeta& self, std::int64_t dim, bool keepdim) {
  return any_dims(context, self, Dims{dim}, keepdim);
}

TensorMeta any(Context& context, const TensorMeta& self) {
  return any_dims(context, self, std::nullopt, false);
}

TensorMeta extreme(Context& context, const TensorMeta& self, const Dims& dims, bool keepdim) {
  require_kernel_unless(context, self.is_empty(), self.dtype, kOrdered);
  return pick(context, self, dims, keepdim, self.dtype);
}

Outputs extreme_with_index(Context& context, const TensorMeta& self, std::int64_t dim,
                           bool keepdim) {
  require_kernel(self.dtype, kOrdered);
  return with_indices(pick(context, self, Dims{dim}, keepdim, self.dtype));
}

TensorMeta index_of_extreme(Context& context, const TensorMeta& self,
                            std::optional<std::int64_t> dim, bool keepdim) {
  require_kernel(self.dtype, kReals);
  return pick(context, self, dim ? Dims{*dim} : Dims{}, keepdim, DType::Int64);
}

TensorMeta cumsum(Context& context, const TensorMeta& self, std::int64_t dim, OptionalDType dtype) {
  wrap_dim(context, dim, self.rank());
  const DType total = total_dtype(self, dtype);
  require_kernel_unless(context, self.rank() == 0 || self.is_empty(), total, kNumbers);
  return allocate(context, self.sizes, total, self.device);
}

TensorMeta softmax(Context& context, const TensorMeta& self, std::int64_t dim, bool half_to_float) {
  wrap_dim(context, dim, self.rank());
  context.require(!half_to_float, "the CPU has no softmax that widens its result");
  require_kernel_unless(context, self.is_empty(), self.dtype, kFloats);
  return allocate_as(context, self, self.sizes);
}

Outputs sort(Context& context, const TensorMeta& self, std::int64_t dim) {
  wrap_dim(context, dim, self.rank());
  require_kernel(self.dtype, kOrdered);
  return with_indices(allocate_like(context, self));
}

Outputs topk(Context& context, const TensorMeta& self, Size k, std::int64_t dim) {
  dim = wrap_dim(context, dim, self.rank());
  Sizes sizes = self.sizes;
  context.require(k >= 0 && k <= (sizes.empty() ? 1 : sizes[dim]), "k is out of range");
  require_kernel(self.dtype, kReals);
  if (!sizes.empty()) sizes[dim] = k;
  return with_indices(allocate_as(context, self, sizes));
}

}  // namespace

void add_reductions(KernelTable& table) {
  table.set("sum.dim_IntList", sum);
  table.set("prod", prod);
  table.set("prod.dim_int", prod_dim);
  table.set("mean", mean);
  table.set("mean.dim", mean_dims);
  table.set({"var.correction", "var.dim"}, var);  // `unbiased` is a correction of 0 or 1
  table.set("any", any);
  table.set("any.dim", any_dim);
  table.set("any.dims", any_dims);
  table.set({"amax", "amin"}, extreme);
  table.set({"max.dim", "min.dim"}, extreme_with_index);
  table.set({"argmax", "argmin"}, index_of_extreme);
  table.set("cumsum", cumsum);
  table.set({"_softmax", "_log_softmax"}, softmax);
  table.set("sort", sort);
  table.set("topk", topk);
}

}  // namespace conform::metaops
