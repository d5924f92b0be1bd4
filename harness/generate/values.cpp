#include <algorithm>
#include <cmath>

#include "harness/edit/tensor_edits.h"
#include "harness/generate/draw.h"

namespace conform {

double Draw::real(const FloatFormat& format) {
  const double sign = chance(50) ? -1 : 1;
  if (value_mood_ == ValueMood::Steps) return sign * static_cast<double>(between(0, 8)) / 2;
  if (value_mood_ == ValueMood::Wide) {
    const double significand = 1 + fraction();
    return sign * std::ldexp(significand, static_cast<int>(between(-14, 14)));
  }
  if (value_mood_ == ValueMood::Special && chance(35)) {
    const double smallest_normal = std::ldexp(1.0, format.min_exponent);
    return sign * pick({0.0, 1.0, HUGE_VAL, std::nan(""), format.max, format.max / 2,
                        smallest_normal, format.smallest_subnormal(), 65504.0, 65520.0, 0.5, 2.5,
                        std::ldexp(1.0, format.precision), 1 - format.unit_roundoff()});
  }
  return sign * 4 * fraction();
}

std::int64_t Draw::integer(IntegerRange range) {
  if (value_mood_ == ValueMood::Special && chance(35)) {
    return pick({range.max, range.min, range.max - 1, range.min + 1, range.max / 2 + 1});
  }
  const std::int64_t reach = value_mood_ == ValueMood::Wide ? 5000 : 9;
  const std::int64_t magnitude = between(0, std::min(reach, range.max));
  return range.min < 0 && chance(40) ? -magnitude : magnitude;
}

Scalar Draw::element(DType dtype) {
  if (!is_inexact(dtype)) return nearest_element(dtype, integer(integer_range(dtype)));
  const double real_part = real(float_format(dtype));
  const double imaginary_part = is_complex(dtype) ? real(float_format(dtype)) : 0;
  return nearest_element(dtype, std::complex(real_part, imaginary_part));
}

Scalar Draw::scalar_at_limit(DType operand) {
  if (is_inexact(operand)) {
    const double largest = float_format(operand).max;
    const double sign = chance(35) ? -1 : 1;
    return sign *
           pick({HUGE_VAL, largest, std::nextafter(largest, HUGE_VAL), HUGE_VAL, std::nan("")});
  }
  const IntegerRange range = integer_range(operand);
  const std::int64_t beyond = byte_size(operand) < 8 && chance(50) ? 1 : 0;
  // An unsigned dtype takes negative numbers too, which wrap around.
  const std::int64_t limit = pick({range.max + beyond, range.min - beyond, -range.max - beyond});
  return chance(25) ? Scalar(static_cast<double>(limit)) : Scalar(limit);
}

Scalar Draw::scalar(DType operand) {
  // Without error bounds, the values that such scalars lead to could not be judged.
  if ((!options_.values || options_.extreme_values) && chance(8)) return scalar_at_limit(operand);
  const bool takes_floats = is_inexact(operand);
  switch (weighted(
      {45, takes_floats ? 50 : 5, operand == DType::Bool ? 30 : 2, is_complex(operand) ? 25 : 1})) {
    case 0: {
      const std::int64_t wide = element(chance(70) ? DType::Int8 : DType::Int64).to_int();
      return chance(60) ? pick<std::int64_t>({1, 2, 0, -1, 3}) : wide;
    }
    case 1:
      if (chance(30)) return pick({1.0, 0.0, 0.5, 2.0, -1.0, 2.5, 0.1});
      // Seldom one that the operand's dtype holds exactly: kernels differ in when they round it.
      return real(float_format(takes_floats && chance(85) ? operand : DType::Float64));
    case 2:
      return chance(50);
    default:
      return element(DType::Complex128);
  }
}

TensorSpec Draw::filled(TensorSpec tensor, const std::function<Scalar()>& element) {
  if (!can_be_listed(tensor)) {
    tensor.data = TensorSpec::Fill{element()};
    return tensor;
  }
  TensorSpec::Values values(tensor.numel());
  for (Scalar& value : values) value = element();
  tensor.data = std::move(values);
  return tensor;
}

TensorSpec Draw::tensor(DType dtype, const Dims& sizes) {
  TensorSpec result = laid_out(TensorSpec::contiguous(dtype, sizes));
  const bool lists_values = options_.values || (result.numel() <= kMaxSpelledOut && chance(15));
  if (lists_values) return filled(std::move(result), [&] { return element(dtype); });
  result.data = TensorSpec::Seed{between(0, kSeedPeriod - 1)};
  return result;
}

TensorSpec Draw::tensor_between(DType dtype, const Dims& sizes, double low, double high) {
  TensorSpec result = laid_out(TensorSpec::contiguous(dtype, sizes));
  const int bits = options_.values ? 53 : 8;  // where no value is compared, coarse ones will do
  return filled(std::move(result), [&] {
    if (is_inexact(dtype)) return nearest_element(dtype, low + (high - low) * fraction(bits));
    return nearest_element(dtype, between(std::llround(low), std::llround(high)));
  });
}

}  // namespace conform
