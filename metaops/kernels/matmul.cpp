// Products of matrices, and distances between their rows.

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

TensorMeta multiply(Context& context, const TensorMeta& left, const TensorMeta& right,
                    std::int64_t batch_dims) {
  require_rank(context, left, batch_dims + 2);
  require_rank(context, right, batch_dims + 2);
  require_same_device(context, {left, right});
  const Sizes batch = part(left.sizes, 0, batch_dims);
  require_sizes(context, right, concatenate(batch, {left.size(-1), right.size(-1)}));
  require_kernel_unless(context, left.is_empty() || right.is_empty(), left.dtype, kNumbers);
  return allocate_as(context, right, concatenate(batch, {left.size(-2), right.size(-1)}));
}

TensorMeta mm(Context& context, const TensorMeta& self, const TensorMeta& other) {
  require_alike(context, {self, other});
  return multiply(context, self, other, 0);
}

TensorMeta bmm(Context& context, const TensorMeta& self, const TensorMeta& other) {
  context.require(self.dtype == other.dtype || self.is_empty() || other.is_empty(),
                  "tensors have different dtypes");
  return multiply(context, self, other, 1);
}

TensorMeta addmm(Context& context, const TensorMeta& self, const TensorMeta& left,
                 const TensorMeta& right, const Scalar& beta, const Scalar& alpha) {
  TensorMeta result = mm(context, left, right);
  require_alike(context, {self, result});
  require_expandable(context, self.sizes, result.sizes);
  if (context.guard(left.is_empty() || right.is_empty())) {
    // With nothing to multiply, `self` is scaled by beta into the result.
    context.require(
        result.is_empty() || !beta.to_bool() || beta.category() <= category(result.dtype),
        "beta cannot be cast to the result's dtype");
    return result;
  }
  for (const Scalar& factor : {beta, alpha}) {
    require_fits(context, factor, compute_dtype(result.dtype));
  }
  return result;
}

TensorMeta cdist(Context& context, const TensorMeta& left, const TensorMeta& right, double p,
                 std::optional<std::int64_t> given_mode) {
  const std::int64_t mode = given_mode.value_or(0);
  context.require(mode >= 0 && mode <= 2, "the compute mode is unknown");
  context.require(p >= 0, "p is negative");
  context.require(is_floating(left.dtype) && is_floating(right.dtype), "distances need floats");
  require_same_device(context, {left, right});
  const Sizes rows{left.size(-2), right.size(-2)};
  context.require(left.size(-1) == right.size(-1), "the rows differ in length");
  const Sizes batch = broadcast_sizes(context, part(left.sizes, 0, left.rank() - 2),
                                      part(right.sizes, 0, right.rank() - 2));
  TensorMeta result = allocate_as(context, left, concatenate(batch, rows));
  if (context.guard(result.is_empty() || left.size(-1) == 0)) return result;
  require_alike(context, {left, right});
  // Euclidean distances may go by way of a matrix product, which has half-precision kernels.
  constexpr std::int64_t kMostRowsWithoutProduct = 25;
  const Condition multiplies =
      p == 2 && (mode == 1 || (mode == 0 && max(rows[0], rows[1]) > kMostRowsWithoutProduct));
  require_kernel_unless(context, multiplies, left.dtype, kWideFloats);
  return result;
}

TensorMeta pdist(Context& context, const TensorMeta& self, double p) {
  require_rank(context, self, 2);
  context.require(p >= 0, "p is negative");
  context.require(is_contiguous(self), "the input must be contiguous");
  const Size rows = self.size(0);
  require_kernel_unless(context, rows <= 1 || self.is_empty(), self.dtype, kWideFloats);
  return allocate_as(context, self, {rows * (rows - 1) / 2});
}

}  // namespace

void add_matmul(KernelTable& table) {
  table.set("mm", mm);
  table.set("bmm", bmm);
  table.set("addmm", addmm);
  table.set("_cdist_forward", cdist);
  table.set("_pdist_forward", pdist);
}

}  // namespace conform::metaops
