#pragma once

#include <functional>
#include <initializer_list>
#include <tuple>
#include <unordered_map>

#include "oracle/arguments.h"

namespace conform::oracle {

using Output = std::variant<None, Tensor, Scalar>;
/// What a kernel with several results returns. One with a single result returns just that.
using Outputs = std::vector<Output>;
using Kernel = std::function<Outputs(Arguments&)>;

/// The kernels by overload. arguments.h says what parameters a kernel may have.
class Registry {
 public:
  /// Names go without "aten::": "add.Tensor", "round.default". An out= form whose kernel takes no
  /// Destination is run as the functional one, and its results are copied to the out= tensors.
  using Names = std::initializer_list<const char*>;

  template <typename Function>
  void add(Names names, Function kernel) {
    insert(names, boxed(std::function(std::move(kernel))));
  }
  template <typename Function>
  void add(const char* name, Function kernel) {
    add({name}, std::move(kernel));
  }

  /// By the full name; null if there is none.
  const Kernel* find(const std::string& overload) const;

 private:
  static Outputs as_outputs(Outputs outputs) { return outputs; }
  static Outputs as_outputs(Output output) {
    Outputs outputs;
    outputs.push_back(std::move(output));
    return outputs;
  }

  template <typename Result, typename... Parameters>
  static Kernel boxed(std::function<Result(Parameters...)> kernel) {
    return [kernel = std::move(kernel)](Arguments& arguments) {
      // Braces evaluate from left to right, which a call's parentheses do not promise.
      std::tuple<std::decay_t<Parameters>...> values{arguments.next<std::decay_t<Parameters>>()...};
      return as_outputs(std::apply(kernel, values));
    };
  }
  void insert(Names names, const Kernel& kernel);

  std::unordered_map<std::string, Kernel> kernels_;
};

}  // namespace conform::oracle
