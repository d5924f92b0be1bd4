#include "oracle/numbers/real.h"

#include <algorithm>
#include <array>

namespace conform::oracle {
namespace {

struct Limits {
  double unit;
  double tiny;  ///< the spacing of subnormal numbers
  double max;
};

Limits limits_of(DType format) {
  const FloatFormat facts = float_format(format);
  const double roundings = format == DType::Float64 ? 2 : 1;
  return {roundings * facts.unit_roundoff(), roundings * facts.smallest_subnormal(), facts.max};
}

const Limits& limits(DType format) {
  static const std::array kLimits{limits_of(DType::Float16), limits_of(DType::BFloat16),
                                  limits_of(DType::Float32), limits_of(DType::Float64)};
  return kLimits.at(static_cast<int>(format) - static_cast<int>(DType::Float16));
}

bool is_lost(const Real& a) { return a.is_unknown() || a.may_overflow; }
bool is_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }
/// Whether the kernel's copy may be zero or of the other sign, while the number is not.
bool has_unsure_sign(const Real& a) { return a.error > 0 && a.may_be_zero(); }

/// Brings two operands to one format, and says whether anything is known of both.
bool meet(Real& a, Real& b) {
  const DType format = coarser(a.format, b.format);
  if (a.format != format) a = a.in(format);
  if (b.format != format) b = b.in(format);
  return !is_lost(a) && !is_lost(b);
}

/// The result of an operation on finite operands, after `count` roundings.
Real rounded(double value, double error, DType format, double count = 1) {
  const Limits& limit = limits(format);
  Real result(value, 0, format);
  if (std::isfinite(value)) {
    result.error = error + count * limit.unit * std::abs(value) + count * limit.unit * error;
  }
  if (std::isnan(result.error)) return Real::unknown();
  result.may_overflow = std::abs(value) + result.error > limit.max;
  return result;
}

/// Products and quotients, unlike sums, also lose what falls below the smallest subnormal number.
Real rounded_product(double value, double error, DType format, double count = 1) {
  return rounded(value, error + count * limits(format).tiny / 2, format, count);
}

}  // namespace

DType working_format(DType dtype) {
  return dtype == DType::Float64 || dtype == DType::Complex128 ? DType::Float64 : DType::Float32;
}

double rounding_unit(DType format) { return limits(format).unit; }

DType coarser(DType a, DType b) { return a == b || limits(a).unit > limits(b).unit ? a : b; }

double Real::lowest() const {
  return error == 0 ? value : std::nextafter(value - error, -kInfinity);
}

double Real::highest() const {
  return error == 0 ? value : std::nextafter(value + error, kInfinity);
}

Real Real::may_round_to(DType dtype) const {
  if (!std::isfinite(value) || is_unknown() || working_format(dtype) == DType::Float64)
    return *this;
  Real result = *this;
  for (const double end : {lowest(), highest()}) {
    const double stored = round_to(dtype, end);
    if (std::isinf(stored)) {
      result.may_overflow = true;
    } else {
      result.error = std::max(result.error, std::abs(stored - value));
    }
  }
  return result;
}

Real Real::in(DType dtype) const {
  Real result = may_round_to(dtype);
  result.format = is_floating(dtype) ? dtype : working_format(dtype);
  return result;
}

Real Real::with_roundings(double count) const {
  return is_finite() ? rounded_product(value, error, format, count) : *this;
}

Real Real::widened(double extra_error) const {
  if (!(extra_error < kInfinity)) return unknown();
  Real result = *this;
  if (std::isfinite(value)) result.error += extra_error;
  return result;
}

Real operator-(Real a) {
  a.value = -a.value;
  return a;
}

Real operator+(Real a, Real b) {
  if (!meet(a, b)) return Real::unknown();
  const double sum = a.value + b.value;
  if (!a.is_finite() || !b.is_finite()) return {sum, 0, a.format};
  return rounded(sum, a.error + b.error, a.format);
}

Real operator-(Real a, Real b) { return a + -b; }

Real operator*(Real a, Real b) {
  if (!meet(a, b)) return Real::unknown();
  const double product = a.value * b.value;
  if (!a.is_finite() || !b.is_finite()) {
    const bool sure = std::isnan(a.value + b.value) || (!has_unsure_sign(a) && !has_unsure_sign(b));
    return sure ? Real(product, 0, a.format) : Real::unknown();
  }
  if (a.value == 0 && a.error == 0) return {product, 0, a.format};
  if (b.value == 0 && b.error == 0) return {product, 0, a.format};
  const double error = (std::abs(a.value) + a.error) * b.error + std::abs(b.value) * a.error;
  return rounded_product(product, error, a.format);
}

Real operator/(Real a, Real b) {
  if (!meet(a, b) || has_unsure_sign(b)) return Real::unknown();
  if (b.value == 0 && has_unsure_sign(a)) return Real::unknown();
  const double quotient = a.value / b.value;
  if (!a.is_finite() || !b.is_finite() || b.value == 0) return {quotient, 0, a.format};
  if (a.value == 0 && a.error == 0) return {quotient, 0, a.format};
  const double error = (a.error + std::abs(quotient) * b.error) / (std::abs(b.value) - b.error);
  return rounded_product(quotient, error, a.format);
}

Real abs(Real a) {
  a.value = std::abs(a.value);
  return a;
}

Real max(Real a, Real b) {
  if (a.is_unknown() || b.is_unknown()) return Real::unknown();
  if (std::isnan(a.value)) return a;
  if (std::isnan(b.value)) return b;
  if (a.value < b.value) std::swap(a, b);
  if (b.highest() > a.lowest()) a.error = std::max(a.error, b.error);
  a.format = coarser(a.format, b.format);
  return a;
}

Real min(Real a, Real b) { return -max(-a, -b); }

Real either(Real a, Real b) {
  if (a.is_unknown() || b.is_unknown()) return Real::unknown();
  a.may_overflow = a.may_overflow || b.may_overflow;
  a.format = coarser(a.format, b.format);
  const double distance = is_same(a.value, b.value) ? 0 : std::abs(a.value - b.value);
  if (!std::isfinite(distance)) return Real::unknown();
  a.error = std::max(a.error, distance + b.error);
  return a;
}

Real evaluate(const std::function<double(double, double)>& function, Real a, Real b, double ulps) {
  if (!meet(a, b)) return Real::unknown();
  const double value = function(a.value, b.value);
  double error = 0;
  if (a.error > 0 || b.error > 0) {
    for (const double x : {a.lowest(), a.highest()}) {
      for (const double y : {b.lowest(), b.highest()}) {
        const double corner = function(x, y);
        if (is_same(corner, value)) continue;
        if (!std::isfinite(corner - value)) return Real::unknown();
        error = std::max(error, std::abs(corner - value));
      }
    }
  }
  const bool is_pole = std::isinf(value) && a.value == 0;
  if (!a.is_finite() && !std::isfinite(value)) return {value, 0, a.format};
  if (std::isnan(value) || is_pole) return {value, 0, a.format};
  return rounded_product(value, error, a.format, 2 * ulps);
}

Real evaluate(const std::function<double(double)>& function, Real a, double ulps) {
  return evaluate([&](double x, double /*unused*/) { return function(x); }, a, 0.0, ulps);
}

Real sqrt(Real a) {
  const auto root = [&](double x) { return std::sqrt(a.value >= 0 ? std::max(x, 0.0) : x); };
  return evaluate(root, a, 1);
}

Real exp(Real a) {
  return evaluate([](double x) { return std::exp(x); }, a, 1);
}

Real log(Real a) {
  return evaluate([](double x) { return std::log(x); }, a, 1);
}

Real pow(Real base, Real exponent) {
  return evaluate([](double x, double y) { return std::pow(x, y); }, base, exponent, 1);
}

}  // namespace conform::oracle
