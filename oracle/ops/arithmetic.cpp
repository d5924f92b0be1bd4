#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

Scalar negated(const Scalar& scalar) {
  if (scalar.category() <= Category::Integer) return (-Int(scalar.to_int())).value;
  return scalar.category() == Category::Floating ? Scalar(-scalar.to_double())
                                                 : Scalar(-scalar.to_complex());
}

void require_alpha_suits(const Scalar& alpha, DType dtype) {
  require(alpha.category() != Category::Bool || dtype == DType::Bool,
          "a bool alpha needs bool operands");
  require(alpha.category() <= std::max(category(dtype), Category::Integer),
          "alpha is of a higher category than the operands");
}

/// A kernel may round alpha to the dtype, and then the product too.
template <typename T>
T add_scaled(const T& a, const T& b, const Scalar& alpha, DType dtype) {
  if (std::is_same_v<T, Real> && alpha.to_complex() == 1.0) return a + b;
  return a + stored_in(scalar_as<T>(alpha, dtype) * b, dtype);
}

Tensor sum_scaled(const Pointwise& op, const Scalar& alpha) {
  require_fits(alpha, op.dtype());
  return op.map<kAllDTypes>([&](auto a, auto b) { return add_scaled(a, b, alpha, op.dtype()); });
}

Tensor add(Destination into, const Operand& self, const Operand& other, const Scalar& alpha) {
  const Pointwise op(into, {self, other}, Typing::Promoted, Casts::Optional);
  require_alpha_suits(alpha, op.dtype());
  return sum_scaled(op, alpha);
}

Tensor sub(Destination into, const Operand& self, const Operand& other, const Scalar& alpha) {
  require(self.dtype != DType::Bool && other.dtype != DType::Bool, "bools cannot be subtracted");
  const Pointwise op(into, {self, other}, Typing::Promoted, Casts::Optional);
  require_alpha_suits(alpha, op.dtype());
  // The least integer is its own negative among integers alone.
  const bool would_wrap = is_inexact(op.dtype()) && alpha == Scalar(std::int64_t{INT64_MIN});
  return sum_scaled(op, negated(would_wrap ? Scalar(alpha.to_double()) : alpha));
}

template <typename Other>
Tensor rsub(const Tensor& self, const Other& other, const Scalar& alpha) {
  return sub({}, other, self, alpha);
}

template <typename Other>
Tensor add_relu(Destination into, const Tensor& self, const Other& other, const Scalar& alpha) {
  constexpr DTypes kKernels = kIntegers | DTypes{DType::Float32, DType::Float64};
  require_kernel(self.dtype, kKernels);
  require(self.dtype != DType::UInt8, "self cannot be unsigned");
  const Pointwise op(into, {self, Operand(other)}, Typing::Promoted, Casts::Optional);
  require_fits(alpha, op.dtype());
  // PyTorch hands its kernel the largest number of self's dtype as an upper limit.
  const Scalar limit = is_floating(self.dtype) ? Scalar(float_format(self.dtype).max)
                                               : Scalar(integer_range(self.dtype).max);
  require_fits(limit, op.dtype());
  return op.map<kKernels>([&]<typename T>(T a, T b) {
    return max(convert<T>(add_scaled(a, b, alpha, op.dtype()), op.dtype()), T(0));
  });
}

Tensor mul(Destination into, const Operand& self, const Operand& other) {
  return Pointwise(into, {self, other}, Typing::Promoted, Casts::Optional)
      .map<kAllDTypes>([](auto a, auto b) { return a * b; });
}

Tensor neg(const Tensor& self) {
  return Pointwise({}, {self}).map < kIntegers | kInexact > ([](auto x) { return -x; });
}

Tensor absolute(const Tensor& self) {
  const Tensor magnitudes =
      Pointwise({}, {self}).map < kIntegers | kInexact > ([]<typename T>(T x) {
                                                if constexpr (std::is_same_v<T, Int>) {
                                                  return x.value < 0 ? -x : x;
                                                } else {
                                                  return abs(x);
                                                }
                                              });
  return magnitudes.to(real_dtype(self.dtype));
}

/// The sign of NaN is 0.
Tensor sign(const Tensor& self) {
  return Pointwise({}, {self}).map<kOrdered>([](auto x) {
    return Int((x.value > 0 ? 1 : 0) - (x.value < 0 ? 1 : 0));
  });
}

}  // namespace

void register_arithmetic(Registry& registry) {
  registry.add(
      {"add.Tensor", "add_.Tensor", "add.out", "add.Scalar", "add_.Scalar", "add.Scalar_out"}, add);
  registry.add(
      {"sub.Tensor", "sub_.Tensor", "sub.out", "sub.Scalar", "sub_.Scalar", "sub.Scalar_out"}, sub);
  registry.add({"rsub.Tensor", "rsub.Tensor_out"}, rsub<Tensor>);
  registry.add({"rsub.Scalar", "rsub.Scalar_out"}, rsub<Scalar>);
  registry.add({"_add_relu.Tensor", "_add_relu_.Tensor", "_add_relu.out"}, add_relu<Tensor>);
  registry.add({"_add_relu.Scalar", "_add_relu_.Scalar", "_add_relu.Scalar_out"}, add_relu<Scalar>);
  registry.add({"mul.Tensor", "mul.Scalar"}, mul);
  registry.add("neg.default", neg);
  registry.add("abs.default", absolute);
  registry.add("sign.default", sign);
}

}  // namespace conform::oracle
