#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace conform::metaops {

enum class Op {
  Symbol,
  Add,
  Subtract,
  Multiply,
  FloorDivide,
  Scale,  ///< the right operand holds the bits of a double
  Min,
  Max,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  And,
  Or,
  Not,
};

[[noreturn]] void reject_overflow();
std::int64_t floor_divide(std::int64_t left, std::int64_t right);
std::int64_t scale(std::int64_t size, double factor);

/// Overflow of int64 and division by zero reject the call. Inlined, it is one instruction or two.
inline std::int64_t compute(Op op, std::int64_t left, std::int64_t right) {
  std::int64_t result = left;
  switch (op) {
    case Op::Symbol:
      return left;
    case Op::Add:
      if (__builtin_add_overflow(left, right, &result)) reject_overflow();
      break;
    case Op::Subtract:
      if (__builtin_sub_overflow(left, right, &result)) reject_overflow();
      break;
    case Op::Multiply:
      if (__builtin_mul_overflow(left, right, &result)) reject_overflow();
      break;
    case Op::FloorDivide:
      return floor_divide(left, right);
    case Op::Scale:
      return scale(left, std::bit_cast<double>(right));
    case Op::Min:
    case Op::And:
      return std::min(left, right);
    case Op::Max:
    case Op::Or:
      return std::max(left, right);
    case Op::Equal:
      return left == right;
    case Op::NotEqual:
      return left != right;
    case Op::Less:
      return left < right;
    case Op::LessEqual:
      return left <= right;
    case Op::Not:
      return left == 0;
  }
  return result;
}

}  // namespace conform::metaops
