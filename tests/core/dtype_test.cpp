#include "core/dtype.h"

#include <gtest/gtest.h>

#include <cmath>

namespace conform {
namespace {

/// Each gap between two neighbours of the dtype, from zero up to its largest number.
void expect_rounding_to_even(DType dtype) {
  const FloatFormat format = float_format(dtype);
  bool is_even = true;
  for (double low = 0; low < format.max; is_even = !is_even) {
    const int exponent =
        low == 0 ? format.min_exponent : std::max(std::ilogb(low), format.min_exponent);
    const double gap = std::ldexp(1.0, exponent - format.precision + 1);
    for (const double sign : {1, -1}) {
      ASSERT_EQ(round_to(dtype, sign * (low + 0.49 * gap)), sign * low);
      ASSERT_EQ(round_to(dtype, sign * (low + 0.5 * gap)), sign * (is_even ? low : low + gap));
      ASSERT_EQ(round_to(dtype, sign * (low + 0.51 * gap)), sign * (low + gap));
    }
    low += gap;
  }
}

TEST(RoundTo, GoesToTheNearestAndTiesToEven) {
  for (const DType dtype :
       {DType::Float16, DType::BFloat16, DType::Float8E4M3FN, DType::Float8E5M2})
    expect_rounding_to_even(dtype);
}

TEST(RoundTo, KeepsTheSignOfZeroAndOverflows) {
  EXPECT_TRUE(std::signbit(round_to(DType::Float16, -1e-30)));
  EXPECT_EQ(round_to(DType::Float16, 65519), 65504);
  EXPECT_EQ(round_to(DType::Float16, -65520), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(round_to(DType::Float8E4M3FN, 1000)));
}

}  // namespace
}  // namespace conform
