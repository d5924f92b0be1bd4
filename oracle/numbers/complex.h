#pragma once

#include <complex>

#include "oracle/numbers/real.h"

namespace conform::oracle {

/// A complex number with a bound on each part. Libraries disagree on products and quotients of
/// infinities and NaNs, so those are unknown.
struct Complex {
  Real re;
  Real im;

  Complex() = default;
  Complex(double re) : re(re) {}
  Complex(Real re, Real im = {}) : re(re), im(im) {}
  static Complex unknown() { return {Real::unknown(), Real::unknown()}; }

  std::complex<double> value() const { return {re.value, im.value}; }
  DType format() const { return coarser(re.format, im.format); }
  bool is_finite() const { return re.is_finite() && im.is_finite(); }
  Complex may_round_to(DType dtype) const {
    return {re.may_round_to(dtype), im.may_round_to(dtype)};
  }
  Complex in(DType dtype) const { return {re.in(dtype), im.in(dtype)}; }
  Complex widened(double extra_error) const {
    return {re.widened(extra_error), im.widened(extra_error)};
  }
};

inline Complex operator-(const Complex& a) { return {-a.re, -a.im}; }
inline Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(const Complex& a, const Complex& b) { return a + -b; }
Complex operator*(const Complex& a, const Complex& b);
Complex operator/(const Complex& a, const Complex& b);
inline Complex& operator+=(Complex& a, const Complex& b) { return a = a + b; }
inline Complex& operator*=(Complex& a, const Complex& b) { return a = a * b; }

Real abs(const Complex& a);

/// A library function of an exact operand. Each part is good to `ulps` of the result's modulus.
Complex evaluate(const std::function<std::complex<double>(std::complex<double>)>& function,
                 const Complex& a, double ulps);

}  // namespace conform::oracle
