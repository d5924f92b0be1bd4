#pragma once

#include <string>
#include <vector>

#include "core/finding.h"
#include "reports/repro/source.h"

namespace conform::repro {

/// A call in Python. Its tensors, and with `symints` its SymInts, are variables, which `inputs()`
/// gives by name and `call()` takes.
class CallSource {
 public:
  /// Without `has_data`, a tensor may be too large to allocate, and is then a fake one.
  CallSource(const Call& call, bool symints, bool has_data);

  /// What the worker has done before any call, if this one needs it.
  std::string set_up() const;
  /// `torch.ops.…`
  std::string operator_expression() const;
  /// A call of that function on the variables.
  std::string call_expression(const std::string& function) const;
  std::vector<std::string> variables() const;
  /// Defines a function that gives the variables as a tuple, in few lines.
  void write_brief_inputs(std::string_view function, const Call& call, Source& source) const;
  /// Defines a function that gives the variables, of this call or of the same at other sizes.
  void write_inputs(std::string_view function, const Call& call, Source& source) const;
  /// Defines a function of an operator and the variables.
  void write_call(std::string_view function, Source& source) const;

  /// The variable for a slot such as "tensors[1]". Any other name is returned as it is.
  std::string variable(const std::string& slot) const;

 private:
  struct Variable {
    std::string slot;
    std::string name;
    std::size_t argument;
    std::optional<std::size_t> item;
  };

  void add_variable(std::size_t argument, std::optional<std::size_t> item, const Value& value);
  std::string expression(const Value& value, const Parameter& parameter,
                         const std::string& slot) const;
  std::vector<std::string> arguments() const;
  static const Value& value_of(const Variable& variable, const Call& call);

  const Call& call_;
  bool symints_;
  bool has_data_;
  std::vector<Variable> variables_;
};

}  // namespace conform::repro
