#include "oracle/numbers/complex.h"

namespace conform::oracle {

Complex operator*(const Complex& a, const Complex& b) {
  if (!a.is_finite() || !b.is_finite()) return Complex::unknown();
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Complex operator/(const Complex& a, const Complex& b) {
  if (!a.is_finite() || !b.is_finite()) return Complex::unknown();
  // Smith's method, which scales by the larger part of the divisor so as not to overflow early.
  const bool swapped = std::abs(b.re.value) < std::abs(b.im.value);
  const Complex top = swapped ? Complex(a.im, -a.re) : a;
  const Complex bottom = swapped ? Complex(b.im, -b.re) : b;
  const Real ratio = bottom.im / bottom.re;
  const Real scale = 1.0 / (bottom.re + bottom.im * ratio);
  const Complex quotient((top.re + top.im * ratio) * scale, (top.im - top.re * ratio) * scale);
  return std::isfinite(scale.value) ? quotient : Complex::unknown();
}

Real abs(const Complex& a) {
  return evaluate([](double x, double y) { return std::hypot(x, y); }, a.re, a.im, 1);
}

Complex evaluate(const std::function<std::complex<double>(std::complex<double>)>& function,
                 const Complex& a, double ulps) {
  if (!a.is_finite()) return Complex::unknown();
  const std::complex<double> value = function(a.value());
  const Real modulus = Real(std::abs(value), 0, a.format()).with_roundings(2 * ulps);
  if (!modulus.is_finite()) return Complex::unknown();
  return {{value.real(), modulus.error, a.format()}, {value.imag(), modulus.error, a.format()}};
}

}  // namespace conform::oracle
