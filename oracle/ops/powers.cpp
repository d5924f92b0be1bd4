#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

/// A negative exponent gives what is left of the reciprocal: 0, unless the base is 1 or -1. Zero
/// has no reciprocal.
Int power(Int base, Int exponent) {
  if (exponent.value < 0 && base.value == 0) return Int::unknown();
  if (exponent.value < 0 && base.value != 1 && base.value != -1) return 0;
  Int result = 1;
  for (std::uint64_t bits = exponent.bits(); bits != 0; bits >>= 1U, base *= base) {
    if ((bits & 1U) != 0) result *= base;
  }
  return result;
}

Real power(Real base, Real exponent) { return pow(base, exponent); }

/// As exp(w log z), where each rounding of the product is a relative error of the result.
Complex power(const Complex& base, const Complex& exponent) {
  if (!exponent.is_finite() || base.value() == 0.0) return Complex::unknown();
  const double magnified = std::abs(exponent.value()) * std::abs(std::log(base.value()));
  const double ulps = 4 + 4 * magnified;
  if (!(ulps * rounding_unit(base.format()) < 0.1)) return Complex::unknown();
  const auto raise = [&](std::complex<double> z) {
    return std::exp(exponent.value() * std::log(z));
  };
  return evaluate(raise, base, ulps);
}

/// What kernels compute in place of some powers. It differs at the infinities, and in its
/// roundings.
template <typename T>
std::optional<T> shortcut(const T& x, std::complex<double> exponent, DType dtype) {
  if (exponent == -1.0) return T(1) / x;
  if (exponent == 2.0) return x * x;
  if (exponent == 3.0) return stored_in(x * x, dtype) * x;
  if (exponent == -2.0) return T(1) / stored_in(x * x, dtype);
  if constexpr (std::is_same_v<T, Real>) {
    if (exponent == 0.5) return sqrt(x);
    if (exponent == -0.5) return 1.0 / stored_in(sqrt(x), dtype);
  }
  return std::nullopt;
}

Int scalar_power(Int x, const Scalar& exponent, DType /*dtype*/) {
  return power(x, exponent.to_int());
}

/// The exponent may be rounded to the dtype or not.
Real scalar_power(Real x, const Scalar& exponent, DType dtype) {
  const double given = exponent.to_double();
  const Real raised = either(pow(x, Real(given, 0, x.format)), pow(x, round_to(dtype, given)));
  return either(raised, shortcut(x, given, dtype).value_or(raised));
}

Complex scalar_power(const Complex& z, const Scalar& exponent, DType dtype) {
  return shortcut(z, exponent.to_complex(), dtype)
      .value_or(power(z, scalar_as<Complex>(exponent, dtype)));
}

Tensor tensor_to_tensor(const Tensor& self, const Tensor& exponent) {
  return Pointwise({}, {self, exponent}).map < kIntegers |
         kInexact > ([](auto a, auto b) { return power(a, b); });
}

Tensor tensor_to_scalar(const Tensor& self, const Scalar& exponent) {
  const DType dtype = result_dtype({self, Tensor::number(exponent)});
  require(is_inexact(dtype) || exponent.to_int() >= 0, "an integer is raised to a negative power");
  const Pointwise op({}, {self.rounded_to(dtype)});
  if (exponent.to_complex() == 0.0) return op.map<kAllDTypes>([](auto) { return Int(1); });
  if (exponent.to_complex() == 1.0) return op.map<kAllDTypes>([](auto x) { return x; });
  if (is_integer(dtype) || kHalves.contains(dtype)) require_fits(exponent, dtype);
  return op.map < kIntegers | kInexact > ([&](auto x) { return scalar_power(x, exponent, dtype); });
}

Tensor scalar_to_tensor(const Scalar& self, const Tensor& exponent) {
  const Tensor base = Tensor::number(self);
  Tensor result = Tensor::empty(exponent.sizes, result_dtype({base, exponent}), exponent.device);
  if (self.category() != Category::Bool && self.to_complex() == 1.0) {
    result.fill(1);
  } else {
    result.copy_from(tensor_to_tensor(base, exponent));
  }
  return result;
}

}  // namespace

void register_powers(Registry& registry) {
  registry.add("pow.Tensor_Tensor", tensor_to_tensor);
  registry.add("pow.Tensor_Scalar", tensor_to_scalar);
  registry.add("pow.Scalar", scalar_to_tensor);
}

}  // namespace conform::oracle
