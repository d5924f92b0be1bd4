#include "oracle/numbers/statistics.h"

#include <Eigen/Core>
#include <optional>

#include "oracle/numbers/sum.h"

namespace conform::oracle {

Int product_of(std::span<const Int> factors, DType /*dtype*/) {
  Int product = 1;
  for (const Int& factor : factors) product *= factor;
  return product;
}

Real product_of(std::span<const Real> factors, DType dtype) {
  // The order that goes farthest toward underflow and overflow bounds every other.
  std::optional<Real> small;
  std::optional<Real> large;
  for (const Real& factor : factors) {
    std::optional<Real>& group = std::abs(factor.value) < 1 ? small : large;
    group = group ? *group * factor : factor.in(dtype);
  }
  if (!small && !large) return 1.0;
  const Real product = small && large ? *small * *large : small.value_or(large.value_or(1.0));
  if (!small || !product.is_finite()) return product;
  const double underflows = std::ssize(factors) * float_format(dtype).smallest_subnormal();
  return product.widened(underflows * std::abs(large.value_or(1.0).value));
}

Complex product_of(std::span<const Complex> factors, DType dtype) {
  std::complex<double> value = 1;
  std::vector<Real> moduli;
  for (const Complex& factor : factors) {
    if (!factor.is_finite()) return Complex::unknown();
    value *= factor.value();
    // A complex product is off by at most √5 roundings of its modulus; `abs` allows for two.
    moduli.push_back(abs(factor));
  }
  const Real modulus = product_of(moduli, working_format(dtype));
  if (!modulus.is_finite()) return Complex::unknown();
  return Complex(value.real(), value.imag()).widened(modulus.error);
}

Real squared_deviations(std::span<const Real> samples) {
  if (samples.empty()) return 0.0;
  const DType format = samples.front().format;
  Eigen::ArrayXd x(samples.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = samples[i].value;
  if (!x.allFinite()) return {kNaN, 0, format};
  const double squares = x.square().sum();
  if (4 * squares > float_format(format).max) return Real::unknown();

  // Each deviation is taken from a mean that is off by γ(n) times the size of the samples.
  const double deviations = (x - x.mean()).square().sum();
  const auto count = static_cast<double>(x.size());
  const double growth = accumulated_rounding(count + 2, format);
  const double error = growth * (deviations + std::sqrt(deviations) * std::sqrt(squares)) +
                       growth * growth * squares +
                       count * float_format(format).smallest_subnormal();
  return {deviations, error, format};
}

}  // namespace conform::oracle
