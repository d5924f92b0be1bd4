#include <numbers>

#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

/// An activation's parameter, which kernels hold in the working format.
Real parameter(const Scalar& scalar, DType dtype) {
  require_fits(scalar, working_format(dtype));
  return scalar_as<Real>(scalar, working_format(dtype));
}

Tensor elu(const Tensor& self, const Scalar& alpha, const Scalar& scale,
           const Scalar& input_scale) {
  const Real outer = parameter(scale, self.dtype);
  const Real depth = parameter(alpha, self.dtype) * outer;
  const Real inner = parameter(input_scale, self.dtype);
  return Pointwise({}, {self}).map<kFloats>([&](Real x) {
    const Real below = evaluate([](double at) { return std::expm1(at); }, x * inner, 1) * depth;
    if (x.value == 0) return either(below, x * outer);
    return x.value < 0 ? below : x * outer;
  });
}

Tensor leaky_relu(const Tensor& self, const Scalar& negative_slope) {
  const Real slope = parameter(negative_slope, self.dtype);
  return Pointwise({}, {self}).map<kFloats>([&](Real x) { return x.value > 0 ? x : x * slope; });
}

Tensor gelu(const Tensor& self, const std::string& approximate) {
  require(approximate == "none" || approximate == "tanh", "the approximation is unknown");
  const auto curve = [&](double x) {
    using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
    if (approximate == "none") return std::erf(x / sqrt2);
    return std::tanh(sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x));
  };
  return Pointwise({}, {self}).map<kFloats>([&](Real x) {
    const Real step(curve(x.value), fitted_curve_error(x.format), x.format);
    return (x * ((1.0 + step) * 0.5))
        .with_roundings(1)
        .widened(float_format(x.format).smallest_subnormal());
  });
}

Real logistic(Real x) {
  // Once exp(-x) overflows a kernel gives 0, where the true value is a subnormal number.
  const double flushed = 1 / float_format(x.format).max;
  return evaluate([](double at) { return 1 / (1 + std::exp(-at)); }, x, 2).widened(flushed);
}

Complex logistic(const Complex& z) {
  return 1.0 / (1.0 + evaluate([](std::complex<double> at) { return std::exp(-at); }, z, 4));
}

Tensor sigmoid(const Tensor& self) {
  return Pointwise({}, {self}, Typing::Inexact).map<kInexact>([](auto x) { return logistic(x); });
}

}  // namespace

void register_activations(Registry& registry) {
  registry.add("elu.default", elu);
  registry.add("leaky_relu.default", leaky_relu);
  registry.add("gelu.default", gelu);
  registry.add("sigmoid.default", sigmoid);
}

}  // namespace conform::oracle
