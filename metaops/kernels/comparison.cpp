// Elementwise comparisons, and the operators that choose between operands.

#include <cmath>

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

/// Compares in the promoted dtype, which must be one of these.
template <typename Other>
Kernel comparing(DTypeSet implemented) {
  return [implemented](Context& context, const TensorMeta& self, const Other& other) {
    const DType dtype = result_type({self, other});
    require_kernel(dtype, implemented);
    TensorMeta result = pointwise(context, {self, other}, dtype);
    result.dtype = DType::Bool;
    return result;
  };
}

TensorMeta where(Context& context, const TensorMeta& condition, const TensorMeta& self,
                 const TensorMeta& other) {
  context.require(condition.dtype == DType::Bool || condition.dtype == DType::UInt8,
                  "the condition must be a bool tensor");
  const DType dtype = result_type({self, other});
  return elementwise(context,
                     {converted(context, condition, DType::Bool), converted(context, self, dtype),
                      converted(context, other, dtype)},
                     dtype);
}

TensorMeta clamp_to_tensors(Context& context, const TensorMeta& self, const OptionalTensor& min,
                            const OptionalTensor& max) {
  context.require(min || max, "clamp needs at least one bound");
  const DType dtype = result_type({self, min, max});
  require_kernel(dtype, min && max ? kReals : kOrdered);
  return pointwise(context, {self, min, max}, dtype);
}

TensorMeta clamp(Context& context, const TensorMeta& self, const std::optional<Scalar>& min,
                 const std::optional<Scalar>& max) {
  context.require(min || max, "clamp needs at least one bound");
  std::vector<Scalar> bounds;
  DType dtype = self.dtype;
  bool gives_nan = false;
  for (const auto& bound : {min, max}) {
    if (!bound) continue;
    bounds.push_back(*bound);
    if (!is_floating(self.dtype)) dtype = result_type({TensorMeta{dtype}, wrap_number(*bound)});
    gives_nan = gives_nan || std::isnan(bound->to_double());
  }
  require_kernel(dtype, kReals);
  for (const Scalar& bound : bounds)
    require_fits(context, bound, gives_nan ? DType::Float64 : dtype);
  return pointwise(context, {self}, dtype);
}

TensorMeta hardtanh(Context& context, const TensorMeta& self, const Scalar& min,
                    const Scalar& max) {
  require_kernel(self.dtype, kReals);
  if (is_integer(self.dtype)) {
    for (const Scalar& bound : {min, max}) {
      require_fits(context, bound, DType::Int64);
      context.require(self.dtype != DType::UInt8 || bound.to_int() >= 0,
                      "an unsigned tensor cannot have a negative bound");
    }
    clamp(context, self, min.to_int(), max.to_int());
  } else {
    clamp(context, self, min, max);
  }
  return allocate_like(context, self);
}

}  // namespace

void add_comparison(KernelTable& table) {
  table.set({"eq.Tensor", "ne.Tensor", "logical_and", "logical_or", "logical_xor"},
            comparing<TensorMeta>(kAnyDType));
  table.set({"eq.Scalar", "ne.Scalar"}, comparing<TensorOrNumber>(kAnyDType));
  table.set({"lt.Tensor", "le.Tensor", "gt.Tensor", "ge.Tensor"}, comparing<TensorMeta>(kOrdered));
  table.set({"lt.Scalar", "le.Scalar", "gt.Scalar", "ge.Scalar"},
            comparing<TensorOrNumber>(kOrdered));
  table.set("where.self", where);
  table.set("clamp", clamp);
  table.set("clamp.Tensor", clamp_to_tensors);
  table.set("hardtanh", hardtanh);
}

}  // namespace conform::metaops
