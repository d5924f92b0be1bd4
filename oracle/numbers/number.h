#pragma once

#include <vector>

#include "core/scalar.h"
#include "oracle/numbers/complex.h"
#include "oracle/numbers/int.h"
#include "oracle/numbers/real.h"

// Kernels compute in three types alone: Int, Real and Complex.

namespace conform::oracle {

/// Calls `body.operator()<T>()` with the type that computes on a dtype:
///   with_number_type(dtype, [&]<typename T>() { ... });
template <typename Body>
decltype(auto) with_number_type(DType dtype, const Body& body) {
  if (is_complex(dtype)) return body.template operator()<Complex>();
  if (is_floating(dtype)) return body.template operator()<Real>();
  return body.template operator()<Int>();
}

/// The same where the dtype is known not to be complex.
template <typename Body>
decltype(auto) with_ordered_type(DType dtype, const Body& body) {
  if (is_floating(dtype)) return body.template operator()<Real>();
  return body.template operator()<Int>();
}

/// What a cast to `dtype` makes of a number, short of the last rounding. `To` computes on `dtype`.
/// A cast to an integer dtype that cannot hold the number is undefined, and gives an unknown one.
template <typename To>
To convert(const Int& number, DType dtype);
template <typename To>
To convert(const Real& number, DType dtype);
template <typename To>
To convert(const Complex& number, DType dtype);

template <>
Int convert<Int>(const Int& number, DType dtype);
template <>
Int convert<Int>(const Real& number, DType dtype);
template <>
Int convert<Int>(const Complex& number, DType dtype);
template <>
Real convert<Real>(const Int& number, DType dtype);
template <>
Real convert<Real>(const Real& number, DType dtype);
template <>
Real convert<Real>(const Complex& number, DType dtype);
template <>
Complex convert<Complex>(const Int& number, DType dtype);
template <>
Complex convert<Complex>(const Real& number, DType dtype);
template <>
Complex convert<Complex>(const Complex& number, DType dtype);

/// A scalar argument in a kernel on `dtype`, which may or may not round it to that dtype.
template <typename T>
T scalar_as(const Scalar& scalar, DType dtype);

/// The number as it is read back from an element of `dtype`, in the dtype's working format.
inline Int stored_in(const Int& number, DType /*dtype*/) { return number; }
Real stored_in(const Real& number, DType dtype);
inline Complex stored_in(const Complex& number, DType dtype) {
  return {stored_in(number.re, dtype), stored_in(number.im, dtype)};
}

/// Whether a number is nonzero, as a bool.
inline Int truth(const Int& number) { return number.wrapped_to(DType::Bool); }
Int truth(const Real& number);
inline Int truth(const Complex& number) { return max(truth(number.re), truth(number.im)); }

}  // namespace conform::oracle
