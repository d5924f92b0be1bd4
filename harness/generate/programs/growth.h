#pragma once

#include "core/program.h"
#include "harness/generate/generator.h"

namespace conform {

/// A tensor that a later call of the program may use.
struct Held {
  std::string name;
  TensorSpec tensor;        ///< without its values
  bool is_open = false;     ///< its sizes depend on data
  bool is_writable = true;  ///< no two elements of it, or of what it is a view of, lie in one place

  SameAs use() const { return {name}; }
};

/// A program that is valid at each step, since the reference runs each call as it is added. That
/// also tells the result's sizes and strides for any operator, and where they depend on data.
class Growth {
 public:
  Growth(Draw& draw, const Catalog& catalog, const Generator::AskReference& ask,
         std::size_t most_calls)
      : draw(draw), catalog(catalog), ask_(ask), most_calls_(most_calls) {}

  Held add_input(const TensorSpec& tensor);
  /// False, with nothing changed, if there is no room, or the reference does not take it.
  bool add(Call call);
  /// `op` is one of ATen's, such as "add.Tensor".
  bool add(std::string_view op, const NamedArguments& arguments);

  std::size_t room() const { return most_calls_ - program.calls.size(); }
  /// The name of what the last call returns.
  SameAs last() const { return {Named{false, program.calls.size() - 1}.text()}; }
  /// Mostly the latest.
  Held pick();
  /// One that broadcasts to that one's sizes and is in other storage, or else a new input.
  Value operand_beside(const Held& first, bool may_share = true);
  /// With its outputs chosen, and all else pruned.
  Program finished();

  Draw& draw;
  const Catalog& catalog;
  Program program;
  std::vector<Held> held;

 private:
  void hold_results(const Outcome& outcome);

  const Generator::AskReference& ask_;
  std::size_t most_calls_;
};

/// Adds a call like the drawn one, on that tensor.
bool add_fitted(Growth& growth, Call drawn, const Held& x);
/// Adds the call with another value for one of its constants, which may have been a default.
bool add_altered(Growth& growth, const Call& call);
/// Adds one of its calls again: on that call's result, or with its operands exchanged, and now and
/// then altered.
bool add_echo(Growth& growth);

}  // namespace conform
