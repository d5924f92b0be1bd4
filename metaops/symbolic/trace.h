#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/call.h"
#include "core/outcome.h"
#include "metaops/symbolic/term.h"

namespace conform::metaops {

/// Where a call holds the value of a symbol.
struct Source {
  enum class Field { Size, Stride, Offset, Number };

  std::size_t argument = 0;
  std::size_t item = 0;  ///< if the argument is a list
  Field field = Field::Number;
  std::size_t dim = 0;
};

/// The value of every expression of a Trace in one call.
class Valuation {
 public:
  /// For the call that was traced.
  Valuation() = default;
  explicit Valuation(std::vector<std::int64_t> values) : values_(std::move(values)) {}

  std::int64_t operator()(Term term) const {
    return term.is_number() || values_.empty() ? term.value : values_[term.node->index];
  }

 private:
  std::vector<std::int64_t> values_;
};

/// The expressions that one run of a kernel built on symbolic sizes, and what it relied on.
class Trace {
 public:
  Trace() = default;
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// As in PyTorch, a size of 0 or 1 stays a number, and every other is known to be above 1.
  Term symbol(const Source& source, std::string name, std::int64_t value);
  const Node* add(Node node);

  /// The kernel took the branch that this true condition leads to.
  void add_guard(Term condition);
  /// The call is invalid where this true condition is false.
  void add_requirement(Term condition, std::string reason);

  /// Evaluates the expressions for another call. The first constraint that fails there gives an
  /// outcome: Declined for a guard, Rejected for a requirement. An overflow throws a Refusal.
  std::variant<Valuation, Outcome> evaluate(const Call& call) const;

  /// A line for the guards and one for the requirements, where there are any.
  std::vector<std::string> describe() const;
  /// The sizes above 1 that a guard ties to one value.
  std::vector<std::string> pinned() const;

 private:
  struct Input {
    Source source;
    Term term;
    std::string name;
  };
  struct Constraint {
    Term condition;
    bool is_guard;
    std::string reason;
  };

  std::vector<std::int64_t> read_inputs(const Call& call) const;

  std::deque<Node> nodes_;
  std::vector<Input> inputs_;
  std::vector<Constraint> constraints_;
};

}  // namespace conform::metaops
