// Arithmetic on two operands. A Scalar overload shares the kernel of its Tensor overload, since
// PyTorch wraps the number as a tensor.

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/forms.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

TensorMeta binary(Context& context, const TensorMeta& self, const TensorMeta& other,
                  DTypeSet implemented) {
  const DType dtype = result_type({self, other});
  require_kernel(dtype, implemented);
  return pointwise(context, {self, other}, dtype);
}

/// Only a divisor that is a number can be seen to be zero. It wraps around into the dtype first.
TensorMeta divide_whole(Context& context, const TensorMeta& self, const TensorMeta& other) {
  TensorMeta result = binary(context, self, other, kReals);
  if (other.number && is_integer(result.dtype) && result.device != Device::meta()) {
    const int dropped_bits = 64 - 8 * byte_size(result.dtype);
    const bool is_zero = static_cast<std::uint64_t>(other.number->to_int()) << dropped_bits == 0;
    context.require(!is_zero || result.is_empty(), "integers cannot be divided by zero");
  }
  return result;
}

TensorMeta modulo_number(Context& context, const TensorMeta& self, const Scalar& other) {
  return divide_whole(context, self, wrap_number(other));
}

/// Promotes, and has kernels for these dtypes.
template <typename Other = TensorMeta>
Kernel promoting(DTypeSet implemented) {
  return [implemented](Context& context, const TensorMeta& self, const Other& other) {
    return binary(context, self, other, implemented);
  };
}

void require_alpha_fits(Context& context, const Scalar& alpha, DType dtype) {
  context.require(alpha.category() != Category::Bool || dtype == DType::Bool,
                  "a bool alpha needs a bool result");
  context.require(alpha.category() <= std::max(category(dtype), Category::Integer),
                  "alpha is of a higher category than the result");
  require_fits(context, alpha, dtype);
}

TensorMeta add(Context& context, const TensorOrNumber& self, const TensorOrNumber& other,
               const Scalar& alpha) {
  const DType dtype = result_type({self, other});
  require_alpha_fits(context, alpha, dtype);
  return pointwise(context, {self, other}, dtype);
}

Scalar negated(const Scalar& number) {
  if (number.category() != Category::Integer) return number;  // other ranges are symmetric
  return static_cast<std::int64_t>(-static_cast<std::uint64_t>(number.to_int()));
}

TensorMeta sub(Context& context, const TensorOrNumber& self, const TensorOrNumber& other,
               const Scalar& alpha) {
  context.require(self.dtype != DType::Bool && other.dtype != DType::Bool,
                  "bool tensors cannot be subtracted");
  return add(context, self, other, negated(alpha));
}

TensorMeta rsub(Context& context, const TensorMeta& self, const TensorOrNumber& other,
                const Scalar& alpha) {
  return sub(context, other, self, alpha);  // operand order decides the strides
}

TensorMeta add_relu(Context& context, const TensorMeta& self, const TensorOrNumber& other,
                    const Scalar& alpha) {
  require_kernel(self.dtype, {kSigned, kWideFloats});
  TensorMeta result = binary(context, self, other, {kIntegers, kWideFloats});
  require_fits(context, alpha, result.dtype);
  // The sum is clamped to the largest value of self's dtype, which the result's must hold.
  const Scalar largest = is_integer(self.dtype) ? Scalar(integer_range(self.dtype).max)
                                                : Scalar(float_format(self.dtype).max);
  require_fits(context, largest, result.dtype);
  return result;
}

TensorMeta mul(Context& context, const TensorOrNumber& self, const TensorOrNumber& other) {
  return binary(context, self, other, kAnyDType);
}

TensorMeta divide(Context& context, const TensorOrNumber& self, const TensorOrNumber& other) {
  return pointwise(context, {self, other}, inexact(result_type({self, other})));
}

TensorMeta divide_rounding(Context& context, const TensorOrNumber& self,
                           const TensorOrNumber& other, const std::optional<std::string>& mode) {
  if (!mode) return divide(context, self, other);
  context.require(mode == "trunc" || mode == "floor", "the rounding mode is unknown");
  return divide_whole(context, self, other);
}

TensorMeta arctangent(Context& context, const TensorMeta& self, const TensorMeta& other) {
  const DType dtype = inexact(result_type({self, other}));
  require_kernel(dtype, kFloats);
  return pointwise(context, {self, other}, dtype);
}

TensorMeta pow_by_number(Context& context, const TensorMeta& self, const Scalar& exponent) {
  const bool is_negative_integer =
      exponent.category() == Category::Integer && exponent.to_int() < 0;
  context.require(!is_negative_integer || is_inexact(self.dtype),
                  "integers cannot be raised to a negative integer power");
  const DType dtype = result_type({self, wrap_number(exponent)});
  if (is_integer(dtype) || kHalves.has(dtype)) require_fits(context, exponent, dtype);
  return pointwise(context, {self}, dtype);
}

TensorMeta pow_of_number(Context& context, const Scalar& base, const TensorMeta& exponent) {
  const DType dtype = result_type({wrap_number(base), exponent});
  require_kernel(dtype, kNumbers);
  return allocate(context, exponent.sizes, dtype, exponent.device);
}

}  // namespace

void add_arithmetic(KernelTable& table) {
  table.set({"add.Tensor", "add.Scalar"}, add);
  table.set({"add_.Tensor", "add_.Scalar", "add.out"}, writing(add));
  table.set("add.Scalar_out", copying(add));
  table.set({"sub.Tensor", "sub.Scalar"}, sub);
  table.set({"sub_.Tensor", "sub_.Scalar", "sub.out"}, writing(sub));
  table.set("sub.Scalar_out", copying(sub));
  table.set({"rsub.Tensor", "rsub.Scalar"}, rsub);
  table.set({"rsub.Tensor_out", "rsub.Scalar_out"}, copying(rsub));
  table.set({"_add_relu.Tensor", "_add_relu.Scalar"}, add_relu);
  table.set({"_add_relu_.Tensor", "_add_relu_.Scalar", "_add_relu.out"}, writing(add_relu));
  table.set("_add_relu.Scalar_out", copying(add_relu));

  table.set({"mul.Tensor", "mul.Scalar"}, mul);
  table.set({"div.Tensor", "div.Scalar"}, divide);
  table.set({"div.Tensor_mode", "div.Scalar_mode"}, divide_rounding);
  table.set({"fmod.Tensor", "remainder.Tensor"}, divide_whole);
  table.set({"fmod.Scalar", "remainder.Scalar"}, modulo_number);
  table.set({"maximum", "minimum"}, promoting(kOrdered));
  table.set("atan2", arctangent);
  table.set("atan2.out", writing(arctangent));
  table.set("pow.Tensor_Tensor", promoting(kNumbers));
  table.set("pow.Tensor_Scalar", pow_by_number);
  table.set("pow.Scalar", pow_of_number);

  table.set({"bitwise_and.Tensor", "bitwise_or.Tensor", "bitwise_xor.Tensor"},
            promoting(kIntegral));
  table.set({"bitwise_and.Scalar", "bitwise_or.Scalar", "bitwise_xor.Scalar"},
            promoting<TensorOrNumber>(kIntegral));
}

}  // namespace conform::metaops
