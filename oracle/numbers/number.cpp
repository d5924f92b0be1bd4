#include "oracle/numbers/number.h"

namespace conform::oracle {

Int truth(const Real& number) {
  return {number.value != 0 ? 1 : 0, number.error == 0 || !number.may_be_zero()};
}

Real stored_in(const Real& number, DType dtype) {
  Real result = number.may_round_to(dtype);
  result.format = working_format(dtype);
  return result;
}

template <>
Int convert<Int>(const Int& number, DType dtype) {
  return number.wrapped_to(dtype);
}

template <>
Int convert<Int>(const Real& number, DType dtype) {
  if (dtype == DType::Bool) return truth(number);
  const IntegerRange range = integer_range(dtype);
  const double whole = std::trunc(number.value);
  const bool fits =
      whole >= static_cast<double>(range.min) && whole < static_cast<double>(range.max) + 1;
  if (!fits || !number.is_finite()) return Int::unknown();
  return {static_cast<std::int64_t>(whole),
          std::trunc(number.lowest()) == std::trunc(number.highest())};
}

template <>
Int convert<Int>(const Complex& number, DType dtype) {
  return dtype == DType::Bool ? truth(number) : convert<Int>(number.re, dtype);
}

template <>
Real convert<Real>(const Real& number, DType dtype) {
  // Casts to the half-precision formats go by way of float32, and so round twice.
  return byte_size(dtype) == 2 ? number.may_round_to(DType::Float32) : number;
}

template <>
Real convert<Real>(const Int& number, DType dtype) {
  if (!number.known) return Real::unknown();
  const Real real(static_cast<double>(number.value));
  const bool is_exact = std::abs(real.value) < 0x1p53 || working_format(dtype) == DType::Float64;
  return convert<Real>(is_exact ? real : real.with_roundings(1), dtype);
}

template <>
Real convert<Real>(const Complex& number, DType dtype) {
  return convert<Real>(number.re, dtype);
}

template <>
Complex convert<Complex>(const Int& number, DType dtype) {
  return convert<Real>(number, dtype);
}

template <>
Complex convert<Complex>(const Real& number, DType /*dtype*/) {
  return number;
}

template <>
Complex convert<Complex>(const Complex& number, DType /*dtype*/) {
  return number;
}

template <typename T>
T scalar_as(const Scalar& scalar, DType dtype) {
  if (scalar.category() <= Category::Integer) {
    return stored_in(convert<T>(Int(scalar.to_int()), dtype), dtype);
  }
  const Complex number(scalar.to_double(), scalar.to_complex().imag());
  return stored_in(convert<T>(number, dtype), dtype);
}

template Int scalar_as<Int>(const Scalar&, DType);
template Real scalar_as<Real>(const Scalar&, DType);
template Complex scalar_as<Complex>(const Scalar&, DType);

}  // namespace conform::oracle
