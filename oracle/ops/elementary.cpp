#include <numbers>

#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

using Plain = std::complex<double>;

/// What libraries are allowed on complex numbers, in ulps of the result's modulus.
constexpr double kComplexUlps = 4;

/// `function` takes a double or a complex double, and `ulps` is what real kernels may lose.
template <typename Function>
auto elementary(Function function, double ulps) {
  return [=](const Tensor& self) {
    return Pointwise({}, {self}, Typing::Inexact).map<kInexact>([&]<typename T>(T x) {
      return evaluate(function, x, std::is_same_v<T, Real> ? ulps : kComplexUlps);
    });
  };
}

double exp_minus_one(double x) { return std::expm1(x); }

Plain exp_minus_one(Plain z) {
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

double log_one_plus(double x) { return std::log1p(x); }

Plain log_one_plus(Plain z) {
  if (std::abs(z) > 0.5) return std::log(1.0 + z);
  const double squared_modulus_less_one = z.real() * (2 + z.real()) + z.imag() * z.imag();
  return {std::log1p(squared_modulus_less_one) / 2, std::atan2(z.imag(), 1 + z.real())};
}

double log_base_two(double x) { return std::log2(x); }
Plain log_base_two(Plain z) { return std::log(z) / std::numbers::ln2; }

Tensor erf(const Tensor& self) {
  return Pointwise({}, {self}, Typing::Inexact).map<kFloats>([&](Real x) {
    return evaluate([](double at) { return std::erf(at); }, x, 1);
  });
}

/// The root may be rounded to the dtype before it is inverted.
Tensor rsqrt(const Tensor& self) {
  const Pointwise op({}, {self}, Typing::Inexact);
  return op.map<kInexact>([&]<typename T>(T x) {
    if constexpr (std::is_same_v<T, Real>) {
      return 1.0 / stored_in(sqrt(x), op.dtype());
    } else {
      return evaluate([](Plain z) { return 1.0 / std::sqrt(z); }, x, kComplexUlps);
    }
  });
}

Tensor atan2(const Tensor& self, const Tensor& other, Destination into) {
  return Pointwise(into, {self, other}, Typing::Inexact).map<kFloats>([](Real y, Real x) {
    return evaluate([](double up, double across) { return std::atan2(up, across); }, y, x, 1.5);
  });
}

}  // namespace

// PyTorch calls glibc, Sleef or MKL, by dtype and layout. The ulps allow for the worst of them.
void register_elementary(Registry& registry) {
  registry.add("acos.default", elementary([](auto x) { return std::acos(x); }, 1));
  registry.add("acosh.default", elementary([](auto x) { return std::acosh(x); }, 2));
  registry.add("asin.default", elementary([](auto x) { return std::asin(x); }, 1));
  registry.add("asinh.default", elementary([](auto x) { return std::asinh(x); }, 2));
  registry.add("atan.default", elementary([](auto x) { return std::atan(x); }, 1));
  registry.add("atanh.default", elementary([](auto x) { return std::atanh(x); }, 2));
  registry.add("cos.default", elementary([](auto x) { return std::cos(x); }, 3.5));
  registry.add("cosh.default", elementary([](auto x) { return std::cosh(x); }, 2));
  registry.add("exp.default", elementary([](auto x) { return std::exp(x); }, 1));
  registry.add("expm1.default", elementary([](auto x) { return exp_minus_one(x); }, 1));
  registry.add("log.default", elementary([](auto x) { return std::log(x); }, 1));
  registry.add("log10.default", elementary([](auto x) { return std::log10(x); }, 2));
  registry.add("log1p.default", elementary([](auto x) { return log_one_plus(x); }, 1));
  registry.add("log2.default", elementary([](auto x) { return log_base_two(x); }, 1));

  registry.add("sin.default", elementary([](auto x) { return std::sin(x); }, 3.5));
  registry.add("sinh.default", elementary([](auto x) { return std::sinh(x); }, 2));
  registry.add("sqrt.default", elementary([](auto x) { return std::sqrt(x); }, 1));
  registry.add("tan.default", elementary([](auto x) { return std::tan(x); }, 1));
  registry.add("tanh.default", elementary([](auto x) { return std::tanh(x); }, 2));
  registry.add("erf.default", erf);
  registry.add("rsqrt.default", rsqrt);
  registry.add({"atan2.default", "atan2.out"}, atan2);
}

}  // namespace conform::oracle
