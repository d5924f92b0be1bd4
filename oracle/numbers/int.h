#pragma once

#include <cstdint>

#include "core/dtype.h"

namespace conform::oracle {

/// An integer or a bool. Arithmetic wraps around, as it does in every kernel.
struct Int {
  std::int64_t value = 0;
  /// False where a correct kernel may give any number, as for a NaN cast to an integer.
  bool known = true;
  /// How far off a kernel that works in fixed point may be. Only a finished result has any.
  std::uint8_t slack = 0;

  Int() = default;
  Int(std::int64_t value, bool known = true, std::uint8_t slack = 0)
      : value(value), known(known), slack(slack) {}
  static Int unknown() { return {0, false}; }

  std::uint64_t bits() const { return static_cast<std::uint64_t>(value); }
  /// What an element of the dtype keeps of it: the low bits, or for bool whether it is nonzero.
  Int wrapped_to(DType dtype) const {
    if (dtype == DType::Bool) return {value != 0 ? 1 : 0, known};
    if (dtype == DType::UInt8) return {value & 0xff, known, slack};
    const int unused = 64 - 8 * byte_size(dtype);
    return {static_cast<std::int64_t>(bits() << unused) >> unused, known, slack};
  }
  /// For code that is shared with Real: no format changes integer arithmetic.
  Int in(DType /*dtype*/) const { return *this; }
};

inline Int operator+(Int a, Int b) {
  return {static_cast<std::int64_t>(a.bits() + b.bits()), a.known && b.known};
}
inline Int operator*(Int a, Int b) {
  return {static_cast<std::int64_t>(a.bits() * b.bits()), a.known && b.known};
}
inline Int operator-(Int a) { return a * Int(-1); }
inline Int operator-(Int a, Int b) { return a + -b; }
inline Int& operator+=(Int& a, Int b) { return a = a + b; }
inline Int& operator*=(Int& a, Int b) { return a = a * b; }

inline Int max(Int a, Int b) { return {a.value < b.value ? b.value : a.value, a.known && b.known}; }
inline Int min(Int a, Int b) { return {a.value < b.value ? a.value : b.value, a.known && b.known}; }

}  // namespace conform::oracle
