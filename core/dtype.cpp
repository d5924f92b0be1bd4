#include "core/dtype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

struct Facts {
  std::string_view name;
  std::string_view alias;
  int code;
  Category category;
  int bytes;
  FloatFormat format{};
};

constexpr FloatFormat kHalf{11, -14, 65504.0, true};
constexpr FloatFormat kSingle{24, -126, FLT_MAX, true};
constexpr FloatFormat kDouble{53, -1022, DBL_MAX, true};

// In the order of DType.
constexpr std::array<Facts, 26> kFacts{{
    {"bool", "", 11, Category::Bool, 1},
    {"uint8", "byte", 0, Category::Integer, 1},
    {"int8", "char", 1, Category::Integer, 1},
    {"int16", "short", 2, Category::Integer, 2},
    {"int32", "int", 3, Category::Integer, 4},
    {"int64", "long", 4, Category::Integer, 8},
    {"float16", "half", 5, Category::Floating, 2, kHalf},
    {"bfloat16", "", 15, Category::Floating, 2, {8, -126, 0x1.fep127, true}},
    {"float32", "float", 6, Category::Floating, 4, kSingle},
    {"float64", "double", 7, Category::Floating, 8, kDouble},
    {"complex64", "cfloat", 9, Category::Complex, 8, kSingle},
    {"complex128", "cdouble", 10, Category::Complex, 16, kDouble},
    {"complex32", "chalf", 8, Category::Complex, 4, kHalf},
    {"uint16", "", 27, Category::Integer, 2},
    {"uint32", "", 28, Category::Integer, 4},
    {"uint64", "", 29, Category::Integer, 8},
    {"float8_e4m3fn", "", 24, Category::Floating, 1, {4, -6, 448.0, false}},
    {"float8_e5m2", "", 23, Category::Floating, 1, {3, -14, 57344.0, true}},
    {"float8_e4m3fnuz", "", 26, Category::Floating, 1, {4, -7, 240.0, false}},
    {"float8_e5m2fnuz", "", 25, Category::Floating, 1, {3, -15, 57344.0, false}},
    {"qint8", "", 12, Category::Opaque, 1},
    {"quint8", "", 13, Category::Opaque, 1},
    {"qint32", "", 14, Category::Opaque, 4},
    {"float8_e8m0fnu", "", 44, Category::Opaque, 1},
    {"float4_e2m1fn_x2", "", 45, Category::Opaque, 1},
    {"other", "", -1, Category::Opaque, 1},
}};

constexpr auto kNamed = [] {
  std::array<DType, static_cast<std::size_t>(DType::Other)> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<DType>(i);
  return all;
}();

const Facts& facts(DType dtype) { return kFacts[static_cast<std::size_t>(dtype)]; }

std::span<const DType> dtypes_before(DType end) {
  return std::span(kNamed).first(static_cast<std::size_t>(end));
}

// These two are for normal doubles, which all of float32's are. ilogb and ldexp are many times
// slower.
constexpr int kExponentBias = 1023;
constexpr int kFractionBits = 52;

int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(std::abs(value)) >> kFractionBits) -
         kExponentBias;
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + kExponentBias)
                               << kFractionBits);
}

double round_once(const FloatFormat& format, double value) {
  if (std::isfinite(value) && value != 0) {
    const int last_bit = std::max(exponent_of(value), format.min_exponent) - format.precision + 1;
    // A sum with this has no room for any bit below the last.
    const double shift = 1.5 * power_of_two(last_bit + kDouble.precision - 1);
    value = std::copysign(value + shift - shift, value);
  }
  if (!(std::abs(value) > format.max)) return value;
  return format.has_infinity ? std::copysign(HUGE_VAL, value) : std::nan("");
}

}  // namespace

double FloatFormat::unit_roundoff() const { return power_of_two(-precision); }
double FloatFormat::smallest_subnormal() const {
  return std::ldexp(1.0, min_exponent - precision + 1);
}

std::string_view name(DType dtype) { return facts(dtype).name; }
Category category(DType dtype) { return facts(dtype).category; }
int byte_size(DType dtype) { return facts(dtype).bytes; }
FloatFormat float_format(DType dtype) { return facts(dtype).format; }

IntegerRange integer_range(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  const bool is_unsigned = name(dtype).starts_with('u');
  const int value_bits = std::min(8 * byte_size(dtype) - (is_unsigned ? 0 : 1), 63);
  const std::int64_t max = std::numeric_limits<std::int64_t>::max() >> (63 - value_bits);
  return {is_unsigned ? 0 : -max - 1, max};
}

std::span<const DType> standard_dtypes() { return dtypes_before(DType::Complex32); }
std::span<const DType> tensor_dtypes() { return dtypes_before(DType::QInt8); }

std::optional<DType> find_dtype(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::string_view bare = without_prefix(lower, "torch.");
  for (const DType dtype : kNamed) {
    if (bare == name(dtype) || (!bare.empty() && bare == facts(dtype).alias)) return dtype;
  }
  return std::nullopt;
}

DType parse_dtype(std::string_view text) {
  if (const auto dtype = find_dtype(text)) return *dtype;
  std::vector<std::string> names;
  for (const DType dtype : kNamed) names.emplace_back(name(dtype));
  throw InputError("unknown dtype '{}'{}", text, suggestion(text, names));
}

std::optional<DType> dtype_from_code(std::int64_t code) {
  for (const DType dtype : kNamed) {
    if (facts(dtype).code == code) return dtype;
  }
  return std::nullopt;
}

double round_to(DType dtype, double value) {
  const FloatFormat& format = facts(dtype).format;
  if (format.precision == kDouble.precision) return value;
  const double single = static_cast<float>(value);
  return format.precision == kSingle.precision ? single : round_once(format, single);
}

}  // namespace conform
