#include "core/scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace conform {
namespace {

bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

std::string python_float(double value) {
  if (std::isnan(value)) return "float(\"nan\")";
  if (std::isinf(value)) return value > 0 ? "float(\"inf\")" : "float(\"-inf\")";
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::int64_t Scalar::to_int() const {
  if (const auto* integer = std::get_if<std::int64_t>(&value_)) return *integer;
  const double real = to_double();
  if (std::isnan(real)) return 0;
  if (real >= 0x1p63) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::max(real, -0x1p63));
}

std::complex<double> Scalar::to_complex() const {
  if (const auto* real = std::get_if<double>(&value_)) return *real;
  if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
    return static_cast<double>(*integer);
  }
  if (const auto* flag = std::get_if<bool>(&value_)) return *flag ? 1.0 : 0.0;
  return std::get<std::complex<double>>(value_);
}

bool Scalar::operator==(const Scalar& other) const {
  if (category() != other.category()) return false;
  if (category() <= Category::Integer) return to_int() == other.to_int();
  return identical(to_double(), other.to_double()) &&
         identical(to_complex().imag(), other.to_complex().imag());
}

Scalar nearest_element(DType dtype, const Scalar& value) {
  if (dtype == DType::Bool) return value.to_bool();
  if (is_floating(dtype)) return round_to(dtype, value.to_double());
  if (is_complex(dtype)) {
    const std::complex<double> number = value.to_complex();
    return std::complex(round_to(dtype, number.real()), round_to(dtype, number.imag()));
  }
  const IntegerRange range = integer_range(dtype);
  return std::clamp(value.to_int(), range.min, range.max);
}

std::string to_python(const Scalar& value) {
  switch (value.category()) {
    case Category::Bool:
      return value.to_bool() ? "True" : "False";
    case Category::Integer:
      return std::to_string(value.to_int());
    case Category::Floating:
      return python_float(value.to_double());
    default:
      return fmt::format("complex({}, {})", python_float(value.to_double()),
                         python_float(value.to_complex().imag()));
  }
}

}  // namespace conform
