#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "core/dtype.h"

namespace conform::oracle {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The format in which kernels work on a dtype: float64 for 64-bit parts, else float32.
DType working_format(DType dtype);

/// A real number, and how far from it a correct kernel's copy of it may be.
///
/// Each operation passes on the errors of its operands and adds one rounding in the coarser of
/// their formats. A plain double counts as float64, so a constant takes on the format of the number
/// that it meets, and its conversion to that format is counted too.
struct Real {
  double value = 0;
  double error = 0;  ///< infinite where the kernel may hold anything
  DType format = DType::Float64;
  /// The kernel may hold an infinity instead, so whatever is computed from this is unknown.
  bool may_overflow = false;

  Real() = default;
  Real(double value, double error = 0, DType format = DType::Float64)
      : value(value), error(error), format(format) {}
  static Real unknown() { return {0, kInfinity}; }

  bool is_unknown() const { return error == kInfinity; }
  bool is_finite() const { return std::isfinite(value) && !is_unknown() && !may_overflow; }
  bool may_be_zero() const { return std::abs(value) <= error; }
  /// The ends of the range in which the kernel's copy lies.
  double lowest() const;
  double highest() const;

  /// Allows for a kernel that rounds it to `dtype` here, and for one that does not.
  Real may_round_to(DType dtype) const;
  /// The same, and what follows is computed in that format: half-precision arithmetic, say.
  Real in(DType dtype) const;
  /// Allows for `count` more roundings, as of a formula that may be arranged in other ways.
  Real with_roundings(double count) const;
  Real widened(double extra_error) const;
};

/// The relative error of one rounding. That of float64 counts the oracle's own rounding too.
double rounding_unit(DType format);
DType coarser(DType a, DType b);
/// Vector kernels fit `erf` by a polynomial whose error is absolute, however small the result.
inline double fitted_curve_error(DType format) { return 12 * rounding_unit(format); }

Real operator-(Real a);
Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
Real operator/(Real a, Real b);
inline Real& operator+=(Real& a, Real b) { return a = a + b; }
inline Real& operator*=(Real& a, Real b) { return a = a * b; }

Real abs(Real a);
/// These two return NaN if either operand is NaN.
Real max(Real a, Real b);
Real min(Real a, Real b);
/// `a`, with a bound that admits `b` as well: for a choice that a kernel may make either way.
Real either(Real a, Real b);

/// A library function that is good to `ulps` and monotonic within the error of each operand. With
/// no ulps it is exact, as `floor` is: the bound then spans the steps that the error reaches.
Real evaluate(const std::function<double(double)>& function, Real a, double ulps);
Real evaluate(const std::function<double(double, double)>& function, Real a, Real b, double ulps);

/// An operand that is not negative is taken to stay so in the kernel, as a sum of squares does.
Real sqrt(Real a);
Real exp(Real a);
Real log(Real a);
Real pow(Real base, Real exponent);

}  // namespace conform::oracle
