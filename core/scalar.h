#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <variant>

#include "core/dtype.h"

namespace conform {

/// A Python number. `true`, `2` and `2.0` are three different scalars.
class Scalar {
 public:
  Scalar() = default;
  template <std::same_as<bool> Bool>
  Scalar(Bool value) : value_(value) {}
  Scalar(int value) : value_(std::int64_t{value}) {}
  Scalar(std::int64_t value) : value_(value) {}
  Scalar(double value) : value_(value) {}
  Scalar(std::complex<double> value) : value_(value) {}

  Category category() const { return static_cast<Category>(value_.index()); }

  /// Truncates toward zero; NaN gives 0, and what is out of range the nearest end.
  std::int64_t to_int() const;
  /// The real part.
  double to_double() const { return to_complex().real(); }
  std::complex<double> to_complex() const;
  bool to_bool() const { return to_complex() != 0.0; }

  /// The same category and the same bits: NaN equals itself, and 0.0 is not -0.0.
  bool operator==(const Scalar& other) const;

 private:
  // In the order of Category.
  std::variant<bool, std::int64_t, double, std::complex<double>> value_{std::int64_t{0}};
};

/// The nearest value that an element of the dtype can hold; integers saturate. This makes inputs,
/// and is not PyTorch's cast.
Scalar nearest_element(DType dtype, const Scalar& value);

/// As Python source: `True`, `2`, `2.0`, `float("nan")`, `complex(1.0, 2.0)`.
std::string to_python(const Scalar& value);

}  // namespace conform
