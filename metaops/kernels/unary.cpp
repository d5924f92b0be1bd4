// Elementwise operators on one tensor.

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/forms.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

TensorMeta unary(Context& context, const TensorMeta& self, DTypeSet implemented) {
  require_kernel(self.dtype, implemented);
  return elementwise(context, {self}, self.dtype);
}

Kernel keeping_dtype(DTypeSet implemented) {
  return [implemented](Context& context, const TensorMeta& self) {
    return unary(context, self, implemented);
  };
}

/// Integers and bool give float32.
Kernel floating(DTypeSet implemented) {
  return [implemented](Context& context, const TensorMeta& self) {
    require_kernel(inexact(self.dtype), implemented);
    return pointwise(context, {self}, inexact(self.dtype));
  };
}

TensorMeta abs(Context& context, const TensorMeta& self) {
  if (!is_complex(self.dtype)) return unary(context, self, kReals);
  return allocate_like(context, self, MemoryFormat::Preserve, {real_dtype(self.dtype)});
}

TensorMeta predicate(Context& context, const TensorMeta& self) {
  return elementwise(context, {self}, DType::Bool);
}

TensorMeta isinf(Context& context, const TensorMeta& self) {
  if (!is_inexact(self.dtype)) {
    return allocate_like(context, self, MemoryFormat::Preserve, {.dtype = DType::Bool});
  }
  // PyTorch compares the absolute value with infinity; a complex tensor, part by part.
  TensorMeta part = self;
  if (is_complex(self.dtype)) {
    for (Size& stride : part.strides) stride *= 2;
  }
  return elementwise(context, {predicate(context, part), wrap_number(0.0)}, DType::Bool);
}

TensorMeta elu(Context& context, const TensorMeta& self, const Scalar& alpha, const Scalar& scale,
               const Scalar& input_scale) {
  for (const Scalar& factor : {alpha, scale, input_scale}) {
    require_fits(context, factor, compute_dtype(self.dtype));
  }
  return unary(context, self, kFloats);
}

TensorMeta leaky_relu(Context& context, const TensorMeta& self, const Scalar& negative_slope) {
  require_fits(context, negative_slope, compute_dtype(self.dtype));
  return unary(context, self, kFloats);
}

TensorMeta gelu(Context& context, const TensorMeta& self, const std::string& approximate) {
  context.require(approximate == "none" || approximate == "tanh", "the approximation is unknown");
  return unary(context, self, kFloats);
}

Outputs dropout(Context& context, const TensorMeta& input, double p, std::optional<bool> train) {
  const TensorMeta mask = allocate_like(context, input, MemoryFormat::Preserve, {DType::Bool});
  if (!train.value_or(true) || context.guard(input.is_empty()))
    return {allocate_like(context, input), mask};
  context.require(p >= 0 && p <= 1, "the probability must lie between 0 and 1");
  context.require(is_inexact(input.dtype), "integers cannot be scaled in place");
  return {pointwise(context, {input, mask}, input.dtype), mask};
}

}  // namespace

void add_unary(KernelTable& table) {
  table.set({"acos",    "acosh", "asin", "asinh", "atan",  "atanh", "cos",        "cosh",
             "exp",     "expm1", "log",  "log10", "log1p", "log2",  "reciprocal", "rsqrt",
             "sigmoid", "sin",   "sinh", "sqrt",  "tan",   "tanh"},
            floating(kInexact));
  table.set("erf", floating(kFloats));
  table.set({"ceil", "floor", "trunc", "relu", "round"}, keeping_dtype(kReals));
  table.set({"round_", "round.out"}, writing_uncast(keeping_dtype(kReals)));
  table.set("round.decimals", keeping_dtype(kFloats));
  table.set({"round_.decimals", "round.decimals_out"}, writing_uncast(keeping_dtype(kFloats)));
  table.set("frac", keeping_dtype(kFloats));
  table.set("neg", keeping_dtype(kNumbers));
  table.set("sign", keeping_dtype(kOrdered));
  table.set("bitwise_not", keeping_dtype(kIntegral));
  table.set("abs", abs);
  table.set({"logical_not", "isnan"}, predicate);
  table.set("isinf", isinf);
  table.set("elu", elu);
  table.set("leaky_relu", leaky_relu);
  table.set("gelu", gelu);
  table.set("native_dropout", dropout);
}

}  // namespace conform::metaops
