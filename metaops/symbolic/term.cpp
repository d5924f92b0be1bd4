#include "metaops/symbolic/term.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "metaops/symbolic/trace.h"

namespace conform::metaops {
namespace {

std::int64_t least(Term term) { return term.is_number() ? term.value : term.node->least; }

std::int64_t least_of(Op op, Term left, Term right) {
  const std::int64_t a = least(left);
  const std::int64_t b = least(right);
  if (op == Op::Min || op == Op::Max) return compute(op, a, b);
  // The operands' present values are no smaller, and they did not overflow.
  if ((op == Op::Add || op == Op::Multiply) && a >= 0 && b >= 0) return compute(op, a, b);
  return op >= Op::Equal ? 0 : kUnbounded;
}

bool is_always_less(Term a, Term b) { return a.is_number() && a.value < least(b); }
bool is_never_more(Term a, Term b) {
  return a.is_number() ? a.value <= least(b) : a.node == b.node;
}

/// For an operation whose operands may change places, with the number on the right.
std::optional<Term> simplify_commutative(Op op, Term term, Term number) {
  const bool is_neutral = ((op == Op::Add || op == Op::Or) && number.is_number(0)) ||
                          ((op == Op::Multiply || op == Op::And) && number.is_number(1)) ||
                          (op == Op::Max && is_never_more(number, term));
  if (is_neutral) return term;
  const bool absorbs = ((op == Op::Multiply || op == Op::And) && number.is_number(0)) ||
                       (op == Op::Or && number.is_number(1)) ||
                       (op == Op::Min && is_never_more(number, term));
  if (absorbs) return number;
  if (op != Op::Equal && op != Op::NotEqual) return std::nullopt;
  if (term.node != number.node && !is_always_less(number, term)) return std::nullopt;
  return Term{compute(op, term.value, number.value)};
}

std::optional<Term> simplify(Op op, Term left, Term right) {
  switch (op) {
    case Op::Subtract:
      if (left.node == right.node) return Term{0};
      return right.is_number(0) ? std::optional(left) : std::nullopt;
    case Op::FloorDivide:
      return right.is_number(1) ? std::optional(left) : std::nullopt;
    case Op::Less:
      if (is_never_more(right, left)) return Term{0};
      return is_always_less(left, right) ? std::optional(Term{1}) : std::nullopt;
    case Op::LessEqual:
      if (is_always_less(right, left)) return Term{0};
      return is_never_more(left, right) ? std::optional(Term{1}) : std::nullopt;
    default:
      return left.is_number() ? simplify_commutative(op, right, left)
                              : simplify_commutative(op, left, right);
  }
}

struct Notation {
  std::string_view sign;
  int binding;  ///< higher binds tighter
};

constexpr int kTightest = 6;

Notation notation(Op op) {
  // In the order of Op.
  constexpr Notation kNotations[] = {
      {"", kTightest},    {" + ", 4},         {" - ", 4},         {" * ", 5},  {" // ", 5},
      {"int", kTightest}, {"min", kTightest}, {"max", kTightest}, {" == ", 3}, {" != ", 3},
      {" < ", 3},         {" <= ", 3},        {" and ", 2},       {" or ", 1}, {"not", kTightest}};
  return kNotations[static_cast<int>(op)];
}

/// Shared steps are written out each time, so the text could otherwise grow exponentially.
constexpr std::size_t kLongestText = 300;

void append(std::string& text, Term term, int outer_binding);

void append_function(std::string& text, const Node& node) {
  text.append(notation(node.op).sign).append("(");
  append(text, node.left, node.op == Op::Scale ? notation(Op::Multiply).binding : 0);
  if (node.op == Op::Scale) {
    text += " * " + to_python(std::bit_cast<double>(node.right.value));
  } else if (node.op != Op::Not) {
    append(text.append(", "), node.right, 0);
  }
  text += ')';
}

void append(std::string& text, Term term, int outer_binding) {
  if (text.size() > kLongestText) return;
  if (term.is_number() || term.node->op == Op::Symbol) {
    text += term.is_number() ? std::to_string(term.value) : term.node->name;
    return;
  }
  const auto [sign, binding] = notation(term.node->op);
  if (binding == kTightest) return append_function(text, *term.node);
  if (binding < outer_binding) text += '(';
  append(text, term.node->left, binding);
  append(text.append(sign), term.node->right, binding + 1);
  if (binding < outer_binding) text += ')';
}

}  // namespace

Term combine_symbols(Op op, Term left, Term right) {
  const std::int64_t value = compute(op, left.value, right.value);
  if (const auto simpler = simplify(op, left, right)) return *simpler;
  Trace& trace = *(left.is_number() ? right : left).node->trace;
  return {value, trace.add({op, left, right, least_of(op, left, right)})};
}

std::string to_text(Term term) {
  std::string text;
  append(text, term, 0);
  return text.size() > kLongestText ? text.substr(0, kLongestText) + "..." : text;
}

}  // namespace conform::metaops
