#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "metaops/symbolic/op.h"

namespace conform::metaops {

class Trace;
struct Node;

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

/// For terms of which one at least is no number.
Term combine_symbols(Op op, Term left, Term right);

/// The result is a number wherever the operands settle it.
inline Term combine(Op op, Term left, Term right = {}) {
  if (left.is_number() && right.is_number()) return {compute(op, left.value, right.value)};
  return combine_symbols(op, left, right);
}

/// "2 * self.size(0) + 1", cut short if very long.
std::string to_text(Term term);

}  // namespace conform::metaops
