#include "metaops/rules/dtypes.h"

#include <algorithm>
#include <cmath>

#include "metaops/refusal.h"

namespace conform::metaops {
namespace {

/// The dtype of operands of a higher rank, once those of a lower rank have had their say.
std::optional<DType> outrank(std::optional<DType> higher, std::optional<DType> lower) {
  if (!higher || !lower) return higher ? higher : lower;
  if (category(*lower) <= category(*higher)) return higher;
  return is_floating(*higher) ? complex_dtype(*higher) : *lower;
}

/// A Python float counts as the default dtype, however it is stored.
DType dtype_in_promotion(const TensorMeta& tensor) {
  if (!tensor.number || !is_inexact(tensor.dtype)) return tensor.dtype;
  return is_complex(tensor.dtype) ? DType::Complex64 : DType::Float32;
}

bool fits_integer(const Scalar& number, DType dtype) {
  const auto [min, max] = integer_range(dtype);
  if (number.category() <= Category::Integer) {
    // A negative integer may wrap around into an unsigned dtype.
    return number.to_int() >= (min == 0 ? -max : min) && number.to_int() <= max;
  }
  const double value = number.to_double();
  // As a double, the largest int64 rounds up to 2^63.
  return value >= static_cast<double>(min) && value <= static_cast<double>(max) && value < 0x1p63;
}

bool fits(const Scalar& number, DType dtype) {
  if (dtype == DType::Bool) return true;
  const std::complex<double> value = number.to_complex();
  if (!is_complex(dtype) && value.imag() != 0) return false;
  if (is_integer(dtype)) return fits_integer(number, dtype);
  const auto part_fits = [&](double part) {
    return !std::isfinite(part) || std::abs(part) <= float_format(dtype).max;
  };
  return part_fits(value.real()) && part_fits(value.imag());
}

}  // namespace

Operands::Operands(std::initializer_list<Entry> entries) {
  tensors_.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (entry.tensor != nullptr) tensors_.push_back(entry.tensor);
  }
}

Operands::Operands(const std::vector<TensorMeta>& tensors) {
  tensors_.reserve(tensors.size());
  for (const TensorMeta& tensor : tensors) tensors_.push_back(&tensor);
}

void require_kernel(DType dtype, DTypeSet implemented) {
  if (implemented.has(dtype)) return;
  throw Refusal(Status::Unimplemented, "there is no kernel for ", name(dtype));
}

void require_kernel_unless(Context& context, Condition is_skipped, DType dtype,
                           DTypeSet implemented) {
  if (!implemented.has(dtype) && !context.guard(is_skipped)) require_kernel(dtype, implemented);
}

DType promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == DType::UInt8 && b == DType::Int8) return DType::Int16;
  if (a == DType::Float16 && b == DType::BFloat16) return DType::Float32;
  if (a == DType::Float64 && b == DType::Complex64) return DType::Complex128;
  return b;
}

DType result_type(const Operands& operands) {
  std::optional<DType> with_dims;
  std::optional<DType> without_dims;
  std::optional<DType> numbers;
  for (const TensorMeta* tensor : operands) {
    auto& so_far = tensor->number ? numbers : tensor->rank() == 0 ? without_dims : with_dims;
    so_far = promote(so_far.value_or(DType::Bool), dtype_in_promotion(*tensor));
  }
  return *outrank(with_dims, outrank(without_dims, numbers));
}

bool can_cast(DType from, DType to) { return category(from) <= category(to); }

DType inexact(DType dtype) { return is_inexact(dtype) ? dtype : DType::Float32; }

DType real_dtype(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
}

DType compute_dtype(DType dtype) { return kHalves.has(dtype) ? DType::Float32 : dtype; }

DType complex_dtype(DType dtype) {
  if (kHalves.has(dtype))
    decline("the dtype is half-precision complex, which is not a standard one");
  return dtype == DType::Float64 ? DType::Complex128 : DType::Complex64;
}

void require_fits(Context& context, const Scalar& number, DType dtype) {
  context.require(fits(number, dtype), "a scalar overflows the dtype that it is converted to");
}

void require_fill_fits(Context& context, const Scalar& value, const TensorMeta& tensor) {
  // A single half-precision element overflows to infinity, as it does in `torch.tensor`.
  const bool may_overflow = kHalves.has(tensor.dtype) && fits(value, DType::Float64);
  context.require(fits(value, tensor.dtype) || (may_overflow && tensor.numel() == 1),
                  "the fill value overflows the dtype");
}

}  // namespace conform::metaops
