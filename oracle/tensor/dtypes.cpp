#include "oracle/tensor/dtypes.h"

#include <algorithm>
#include <array>

namespace conform::oracle {
namespace {

bool real_fits(double value, DType dtype) {
  if (is_inexact(dtype)) return !std::isfinite(value) || std::abs(value) <= float_format(dtype).max;
  const IntegerRange range = integer_range(dtype);
  return value >= static_cast<double>(range.min) && value <= static_cast<double>(range.max);
}

bool fits(const Scalar& scalar, DType dtype) {
  if (dtype == DType::Bool) return true;
  if (is_integer(dtype) && scalar.category() <= Category::Integer) {
    const IntegerRange range = integer_range(dtype);
    // An unsigned dtype takes negative integers, which wrap around.
    const int64_t lowest = range.min == 0 ? -range.max : range.min;
    return scalar.to_int() >= lowest && scalar.to_int() <= range.max;
  }
  if (dtype == DType::Int64 && scalar.to_double() == 0x1p63) return false;
  const double imaginary = scalar.to_complex().imag();
  return real_fits(scalar.to_double(), dtype) &&
         (is_complex(dtype) ? real_fits(imaginary, dtype) : imaginary == 0);
}

/// The dtype of `strong` operands, once `weak` ones have had their say.
DType overrule(DType strong, DType weak) {
  if (category(weak) <= category(strong)) return strong;
  return is_floating(strong) ? complex_dtype(strong) : weak;
}

}  // namespace

void require_kernel(DType dtype, DTypes kernels) {
  if (kernels.contains(dtype)) return;
  throw Refusal(Status::Unimplemented, "there is no kernel for ", name(dtype));
}

void require_standard(DType dtype) {
  if (!is_standard(dtype)) decline("the oracle does not compute in ", name(dtype));
}

void require_fits(const Scalar& scalar, DType dtype) {
  require(fits(scalar, dtype), "a scalar overflows the dtype");
}

DType widest_dtype(Category category) {
  constexpr std::array kWidest{DType::Bool, DType::Int64, DType::Float64, DType::Complex128};
  return kWidest.at(static_cast<int>(category));
}

DType default_dtype(Category category) {
  constexpr std::array kDefault{DType::Bool, DType::Int64, DType::Float32, DType::Complex64};
  return kDefault.at(static_cast<int>(category));
}

DType real_dtype(DType dtype) { return is_complex(dtype) ? working_format(dtype) : dtype; }

DType complex_dtype(DType dtype) {
  if (kHalves.contains(dtype)) decline("the oracle has no half-precision complex numbers");
  return dtype == DType::Float64 ? DType::Complex128 : DType::Complex64;
}

DType promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == DType::UInt8 && b == DType::Int8) return DType::Int16;
  if (a == DType::Float16 && b == DType::BFloat16) return DType::Float32;
  if (a == DType::Float64 && b == DType::Complex64) return DType::Complex128;
  return b;
}

DType result_dtype(const std::vector<Tensor>& operands) {
  // Bool yields to every dtype, so it also stands for a rank that has no operand.
  DType dimensioned = DType::Bool;
  DType zero_dim = DType::Bool;
  DType numbers = DType::Bool;
  for (const Tensor& operand : operands) {
    if (operand.is_number) {
      numbers = promote(numbers, default_dtype(category(operand.dtype)));
    } else {
      DType& group = operand.rank() == 0 ? zero_dim : dimensioned;
      group = promote(group, operand.dtype);
    }
  }
  return overrule(dimensioned, overrule(zero_dim, numbers));
}

bool can_cast(DType from, DType to) { return category(from) <= category(to); }

}  // namespace conform::oracle
