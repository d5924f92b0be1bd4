#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace conform::metaops {

class Trace;
struct Node;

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

inline constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::min();

/// An integer or a truth value: its value in the call at hand, and its expression if it has one.
struct Term {
  std::int64_t value = 0;
  const Node* node = nullptr;

  bool is_number() const { return node == nullptr; }
  bool is_number(std::int64_t number) const { return is_number() && value == number; }
};

/// One step of an expression. Its Trace owns it.
struct Node {
  Op op;
  Term left;
  Term right;
  std::int64_t least;  ///< it is never below this, whatever the symbols are
  std::string name;    ///< of a symbol
  Trace* trace;
  std::size_t index;
};

/// On numbers. Overflow of int64 and division by zero reject the call.
std::int64_t compute(Op op, std::int64_t left, std::int64_t right);

/// On terms. The result is a number wherever the operands settle it.
Term combine(Op op, Term left, Term right = {});

/// "2 * self.size(0) + 1", cut short if very long.
std::string to_text(Term term);

}  // namespace conform::metaops
