#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

enum class Toward { Zero, MinusInfinity };

/// A zero divisor never gets here. The smallest integer divided by -1 wraps around.
Int quotient(Int a, Int b, Toward toward, DType /*dtype*/) {
  if (b.value == -1) return -a;
  const bool rounded_up = a.value % b.value != 0 && (a.value < 0) != (b.value < 0);
  return a.value / b.value - (toward == Toward::MinusInfinity && rounded_up ? 1 : 0);
}

Real quotient(Real a, Real b, Toward toward, DType dtype) {
  if (toward == Toward::Zero) {
    return evaluate([](double x) { return std::trunc(x); }, stored_in(a / b, dtype), 0);
  }
  if (!a.is_finite() || !b.is_finite() || b.value == 0) {
    // Python's rules: an infinite dividend gives NaN, and an infinite divisor 0 or -1.
    if (std::isinf(a.value) && b.value != 0) return b.may_be_zero() ? Real::unknown() : kNaN;
    const bool is_below_zero = std::isinf(b.value) && a.value * b.value < 0;
    if (is_below_zero) return a.may_be_zero() || a.may_overflow ? Real::unknown() : -1.0;
    return a / b;
  }
  // A kernel takes the remainder off, divides and corrects by one, all in the dtype itself.
  const Real ratio = (a.in(dtype) / b).with_roundings(2);
  return evaluate([](double x) { return std::floor(x); }, ratio, 0);
}

Int leftover(Int a, Int b, Toward toward) { return a - quotient(a, b, toward, DType::Int64) * b; }

Real leftover(Real a, Real b, Toward toward) {
  const Real rest(std::fmod(a.value, b.value), 0, a.format);
  const bool has_wrong_sign = rest.value != 0 && (rest.value < 0) != (b.value < 0);
  return toward == Toward::MinusInfinity && has_wrong_sign ? rest + b : rest;
}

void require_no_zero_divisor(const Tensor& self, const Tensor& other, DType dtype) {
  const bool divides = self.numel() > 0 && pointwise_device({self, other}) != Device::meta();
  if (!is_integer(dtype) || !divides) return;
  for (const Int& divisor : other.values<Int>()) {
    require(divisor.wrapped_to(dtype).value != 0, "an integer is divided by zero");
  }
}

Tensor divide(const Operand& self, const Operand& other) {
  return Pointwise({}, {self, other}, Typing::Inexact, Casts::Optional)
      .map<kInexact>([](auto a, auto b) { return a / b; });
}

Tensor divide_rounding(const Operand& self, const Operand& other,
                       const std::optional<std::string>& mode) {
  if (!mode) return divide(self, other);
  require(mode == "trunc" || mode == "floor", "the rounding mode is unknown");
  const Toward toward = mode == "trunc" ? Toward::Zero : Toward::MinusInfinity;
  const Pointwise op({}, {self, other}, Typing::Promoted, Casts::Optional);
  require_no_zero_divisor(self, other, op.dtype());
  return op.map < kIntegers |
         kFloats > ([&](auto a, auto b) { return quotient(a, b, toward, op.dtype()); });
}

template <Toward toward, typename Other>
Tensor modulo(const Tensor& self, const Other& other) {
  const Operand divisor(other);
  const Pointwise op({}, {self, divisor});
  require_no_zero_divisor(self, divisor, op.dtype());
  return op.map < kIntegers | kFloats > ([](auto a, auto b) { return leftover(a, b, toward); });
}

Tensor reciprocal(const Tensor& self) {
  return Pointwise({}, {self}, Typing::Inexact).map<kInexact>([]<typename T>(T x) {
    return T(1) / x;
  });
}

}  // namespace

void register_division(Registry& registry) {
  registry.add({"div.Tensor", "div.Scalar"}, divide);
  registry.add({"div.Tensor_mode", "div.Scalar_mode"}, divide_rounding);
  registry.add("fmod.Tensor", modulo<Toward::Zero, Tensor>);
  registry.add("fmod.Scalar", modulo<Toward::Zero, Scalar>);
  registry.add("remainder.Tensor", modulo<Toward::MinusInfinity, Tensor>);
  registry.add("remainder.Scalar", modulo<Toward::MinusInfinity, Scalar>);
  registry.add("reciprocal.default", reciprocal);
}

}  // namespace conform::oracle
