#include "metaops/symbolic/trace.h"

#include <algorithm>

#include "core/text.h"
#include "metaops/refusal.h"

namespace conform::metaops {
namespace {

[[noreturn]] void decline_other_structure() { decline("the call differs in more than its sizes"); }

template <typename Items>
const auto& item_at(const Items& items, std::size_t index) {
  if (index >= items.size()) decline_other_structure();
  return items[index];
}

std::int64_t read(const Source& source, const Call& call) {
  const Value* value = &item_at(call.arguments, source.argument);
  if (value->is<Value::List>()) value = &item_at(value->as<Value::List>(), source.item);
  if (source.field == Source::Field::Number) {
    if (!value->is<Scalar>()) decline_other_structure();
    return value->as<Scalar>().to_int();
  }
  if (!value->is<TensorSpec>()) decline_other_structure();
  const auto& tensor = value->as<TensorSpec>();
  if (source.field == Source::Field::Offset) return tensor.offset;
  return item_at(source.field == Source::Field::Size ? tensor.sizes : tensor.strides, source.dim);
}

/// Whether a true condition says, alone or among others, that the symbol equals a number.
bool ties_to_number(Term condition, const Node* symbol) {
  if (condition.is_number()) return false;
  const Node& node = *condition.node;
  if (node.op == Op::And) {
    return ties_to_number(node.left, symbol) || ties_to_number(node.right, symbol);
  }
  return node.op == Op::Equal && ((node.left.node == symbol && node.right.is_number()) ||
                                  (node.right.node == symbol && node.left.is_number()));
}

}  // namespace

Term Trace::symbol(const Source& source, std::string name, std::int64_t value) {
  const bool is_size = source.field == Source::Field::Size;
  Term term{value};
  if (!is_size || value > 1) {
    const std::int64_t least = is_size ? 2 : source.field == Source::Field::Number ? kUnbounded : 0;
    term.node = add({.op = Op::Symbol, .least = std::min(least, value), .name = name});
  }
  inputs_.push_back({source, term, std::move(name)});
  return term;
}

const Node* Trace::add(Node node) {
  node.trace = this;
  node.index = nodes_.size();
  return &nodes_.emplace_back(std::move(node));
}

void Trace::add_guard(Term condition) { constraints_.push_back({condition, true}); }

void Trace::add_requirement(Term condition, std::string reason) {
  constraints_.push_back({condition, false, std::move(reason)});
}

std::vector<std::int64_t> Trace::read_inputs(const Call& call) const {
  std::vector<std::int64_t> values(nodes_.size());
  for (const auto& [source, term, name] : inputs_) {
    const std::int64_t value = read(source, call);
    if (term.is_number() ? value != term.value : value < term.node->least) {
      decline("sizes of 0 and 1 are specialised, and " + name + " changes to or from one");
    }
    if (!term.is_number()) values[term.node->index] = value;
  }
  return values;
}

std::variant<Valuation, Outcome> Trace::evaluate(const Call& call) const {
  std::vector<std::int64_t> values = read_inputs(call);
  const auto value_of = [&](Term term) {
    return term.is_number() ? term.value : values[term.node->index];
  };
  // Steps run in the kernel's own order, so that none is computed past the constraint that
  // protects it from overflow or a zero divisor.
  std::size_t next = 0;
  const auto compute_before = [&](std::size_t end) {
    for (; next < end; ++next) {
      const Node& node = nodes_[next];
      if (node.op == Op::Symbol) continue;
      values[next] = compute(node.op, value_of(node.left), value_of(node.right));
    }
  };
  for (const auto& [condition, is_guard, reason] : constraints_) {
    compute_before(condition.node->index + 1);
    if (value_of(condition) != 0) continue;
    // Guards fail at most other sizes, and to throw takes as long as the whole kernel.
    if (is_guard) return Outcome::failure(Status::Declined, "a guard fails");
    return Outcome::failure(Status::Rejected, reason);
  }
  compute_before(nodes_.size());
  return Valuation(std::move(values));
}

std::vector<std::string> Trace::describe() const {
  std::vector<std::string> lines;
  for (const bool guards : {true, false}) {
    std::vector<std::string> texts;
    for (const Constraint& constraint : constraints_) {
      if (constraint.is_guard != guards) continue;
      std::string text = to_text(constraint.condition);
      if (std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
    }
    if (!texts.empty()) lines.push_back((guards ? "guards: " : "requires: ") + join(texts, "; "));
  }
  return lines;
}

std::vector<std::string> Trace::pinned() const {
  std::vector<std::string> names;
  for (const Input& input : inputs_) {
    if (input.source.field != Source::Field::Size || input.term.is_number()) continue;
    const auto pins = [&](const Constraint& constraint) {
      return constraint.is_guard && ties_to_number(constraint.condition, input.term.node);
    };
    if (std::ranges::any_of(constraints_, pins)) names.push_back(input.name);
  }
  return names;
}

}  // namespace conform::metaops
