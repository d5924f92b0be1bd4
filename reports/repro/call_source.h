#pragma once

#include <string>
#include <vector>

#include "core/finding.h"
#include "reports/repro/source.h"

namespace conform::repro {

/// What the sides that a script runs ask of its `inputs()` and `call()`.
struct CallNeeds {
  bool on_cpu = false;          ///< the devices of the case do not count
  bool symints = false;         ///< a side makes SymInt arguments symbolic
  bool other_operator = false;  ///< a side calls a function in place of the operator
  bool other_device = false;    ///< a side chooses the device argument
};

/// A call in Python. Its tensors, and the SymInts that a side makes symbolic, are variables, which
/// `inputs()` gives by name and `call()` takes.
class CallSource {
 public:
  CallSource(const Call& call, CallNeeds needs);

  /// Defines `op`, `inputs()` and `call()`; and `other_inputs()`, if there is a resized call.
  void write(Source& source, const std::optional<Call>& resized) const;
  /// Defines `run()`, which takes the overrides that the needs name.
  void write_run(Source& source) const;

  /// The variable for a slot such as "tensors[1]". Any other name is returned as it is.
  std::string variable(const std::string& slot) const;
  bool takes_device() const { return device_.has_value(); }

 private:
  struct Variable {
    std::string slot;
    std::string name;
    std::size_t argument;
    std::optional<std::size_t> item;
  };

  void add_variable(std::size_t argument, std::optional<std::size_t> item, const Value& value);
  std::string inputs(std::string_view function, const Call& call, Source& source) const;
  std::string expression(const Value& value, const Parameter& parameter,
                         const std::string& slot) const;
  std::vector<std::string> arguments() const;
  std::string parameters() const;

  const Call& call_;
  CallNeeds needs_;
  std::vector<Variable> variables_;
  std::optional<std::size_t> device_;  ///< the argument that a side may override
};

}  // namespace conform::repro
