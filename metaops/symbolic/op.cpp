#include "metaops/symbolic/op.h"

#include <cmath>

#include "metaops/refusal.h"

namespace conform::metaops {

void reject_overflow() { reject("a size overflows int64"); }

std::int64_t floor_divide(std::int64_t left, std::int64_t right) {
  if (right == 0) reject("a size is divided by zero");
  if (right == -1) return compute(Op::Subtract, 0, left);
  const bool rounded_up = left % right != 0 && (left < 0) != (right < 0);
  return left / right - (rounded_up ? 1 : 0);
}

std::int64_t scale(std::int64_t size, double factor) {
  const double scaled = static_cast<double>(size) * factor;
  if (!(std::abs(scaled) < 0x1p63)) reject_overflow();
  return static_cast<std::int64_t>(scaled);
}

}  // namespace conform::metaops
