#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace conform {

enum class DType {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
  // Only PyTorch's implementations take the rest.
  Complex32,
  UInt16,
  UInt32,
  UInt64,
  Float8E4M3FN,
  Float8E5M2,
  Float8E4M3FNUZ,
  Float8E5M2FNUZ,
  // These can be asked for and returned, but no case holds a tensor of them.
  QInt8,
  QUInt8,
  QInt32,
  Float8E8M0FNU,
  Float4E2M1FNX2,
  Other,
};

enum class Category { Bool, Integer, Floating, Complex, Opaque };

/// A binary floating-point format; for a complex dtype, that of each part.
struct FloatFormat {
  int precision;     ///< significand bits, the hidden one included
  int min_exponent;  ///< the smallest normal number is 2 to this power
  double max;
  bool has_infinity;

  /// The largest relative error of one rounding to nearest: 2^-precision.
  double unit_roundoff() const;
  double smallest_subnormal() const;
};

struct IntegerRange {
  std::int64_t min;
  std::int64_t max;
};

std::string_view name(DType dtype);
Category category(DType dtype);
int byte_size(DType dtype);
FloatFormat float_format(DType dtype);
/// For bool and integer dtypes. Values are held as int64, so uint64's range stops there.
IntegerRange integer_range(DType dtype);

inline bool is_floating(DType dtype) { return category(dtype) == Category::Floating; }
inline bool is_complex(DType dtype) { return category(dtype) == Category::Complex; }
inline bool is_integer(DType dtype) { return category(dtype) == Category::Integer; }
inline bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

/// The twelve dtypes that every implementation knows, bool to complex128.
std::span<const DType> standard_dtypes();
/// Those and complex32, the wide unsigned and the float8 dtypes.
std::span<const DType> tensor_dtypes();
inline bool is_standard(DType dtype) { return dtype <= DType::Complex128; }

/// Takes "float16", "torch.float16", "half" or "Float16" alike.
std::optional<DType> find_dtype(std::string_view text);
/// The same, with an InputError for an unknown name.
DType parse_dtype(std::string_view text);
/// The dtype that PyTorch's ScalarType enumeration numbers so.
std::optional<DType> dtype_from_code(std::int64_t code);

/// The nearest number of a floating dtype, ties to even. Like PyTorch, it reaches the formats
/// narrower than float32 by way of float32.
double round_to(DType dtype, double value);

}  // namespace conform
