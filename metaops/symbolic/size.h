#pragma once

#include <concepts>
#include <vector>

#include "metaops/symbolic/term.h"

namespace conform::metaops {

/// A statement about sizes. Only a Context can turn it into a bool, so no branch goes unrecorded.
/// Unlike those of bool, `&&` and `||` evaluate both sides.
class Condition {
 public:
  template <std::same_as<bool> Bool>
  Condition(Bool truth) : term_{truth} {}
  explicit Condition(Term term) : term_(term) {}

  Term term() const { return term_; }

  friend Condition operator&&(Condition a, Condition b) { return {Op::And, a, b}; }
  friend Condition operator||(Condition a, Condition b) { return {Op::Or, a, b}; }
  friend Condition operator!(Condition a) { return {Op::Not, a, false}; }

 private:
  Condition(Op op, Condition a, Condition b) : term_(combine(op, a.term_, b.term_)) {}

  Term term_;
};

/// A size, stride or offset: a number, or an expression over symbols. Arithmetic that overflows
/// int64 rejects the call.
class Size {
 public:
  Size() = default;
  template <std::signed_integral Integer>
  Size(Integer number) : term_{number} {}
  explicit Size(Term term) : term_(term) {}

  Term term() const { return term_; }
  /// For code that cannot work on symbols: it rejects the call if this is one.
  std::int64_t number() const;

  friend Size operator+(Size a, Size b) { return {Op::Add, a, b}; }
  friend Size operator-(Size a, Size b) { return {Op::Subtract, a, b}; }
  friend Size operator*(Size a, Size b) { return {Op::Multiply, a, b}; }
  /// Rounds down, as Python's `//` does.
  friend Size operator/(Size a, Size b) { return {Op::FloorDivide, a, b}; }
  friend Size operator%(Size a, Size b) { return a - a / b * b; }
  Size operator-() const { return 0 - *this; }
  Size& operator+=(Size other) { return *this = *this + other; }
  Size& operator*=(Size other) { return *this = *this * other; }
  friend Size min(Size a, Size b) { return {Op::Min, a, b}; }
  friend Size max(Size a, Size b) { return {Op::Max, a, b}; }

  friend Condition operator==(Size a, Size b) { return compare(Op::Equal, a, b); }
  friend Condition operator!=(Size a, Size b) { return compare(Op::NotEqual, a, b); }
  friend Condition operator<(Size a, Size b) { return compare(Op::Less, a, b); }
  friend Condition operator<=(Size a, Size b) { return compare(Op::LessEqual, a, b); }
  friend Condition operator>(Size a, Size b) { return b < a; }
  friend Condition operator>=(Size a, Size b) { return b <= a; }

 private:
  Size(Op op, Size a, Size b) : term_(combine(op, a.term_, b.term_)) {}
  static Condition compare(Op op, Size a, Size b) { return Condition(Size(op, a, b).term_); }

  Term term_;
};

using Sizes = std::vector<Size>;

inline Size ceil_divide(Size a, Size b) { return -(-a / b); }
/// The product in double, truncated.
Size scaled(Size size, double factor);

Size product(const Sizes& sizes);
/// Of the same length, and equal in each place.
Condition equal(const Sizes& a, const Sizes& b);
Condition all_at_least(const Sizes& sizes, Size least);
/// The places from `begin` up to `end`, which must exist.
Sizes part(const Sizes& sizes, std::int64_t begin, std::int64_t end);
Sizes concatenate(Sizes front, const Sizes& back);

}  // namespace conform::metaops
