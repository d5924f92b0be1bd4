#pragma once

#include <concepts>
#include <functional>
#include <tuple>
#include <type_traits>

#include "metaops/arguments.h"
#include "metaops/context.h"

namespace conform::metaops {

/// A meta kernel of any signature. It is made from a function or lambda that takes a Context and
/// then the schema's arguments in order, and returns an Output or Outputs.
class Kernel {
 public:
  template <typename Result, typename... Parameters>
  Kernel(Result (*function)(Context&, Parameters...))
      : run_(Unboxing<decltype(function), Parameters...>{function}) {}

  template <typename Lambda>
    requires requires { &Lambda::operator(); } && (!std::same_as<Lambda, Kernel>)
  Kernel(Lambda lambda) : run_(unboxing(std::move(lambda), &Lambda::operator())) {}

  Outputs operator()(Context& context, Arguments& arguments) const {
    return run_(context, arguments);
  }

 private:
  static Outputs as_outputs(Outputs outputs) { return outputs; }
  static Outputs as_outputs(Output output) {
    Outputs outputs;
    outputs.push_back(std::move(output));
    return outputs;
  }

  template <typename Function, typename... Parameters>
  struct Unboxing {
    Function function;

    Outputs operator()(Context& context, Arguments& arguments) const {
      // Braces read the arguments from left to right, which a call's parentheses would not.
      const std::tuple<std::decay_t<Parameters>...> values{
          arguments.next<std::decay_t<Parameters>>()...};
      return as_outputs(
          std::apply([&](const auto&... value) { return function(context, value...); }, values));
    }
  };

  template <typename Lambda, typename Result, typename... Parameters>
  static auto unboxing(Lambda lambda, Result (Lambda::*)(Context&, Parameters...) const) {
    if constexpr ((std::same_as<Parameters, Arguments&> || ...)) {
      return lambda;  // a wrapper of other kernels, which passes the arguments on
    } else {
      return Unboxing<Lambda, Parameters...>{std::move(lambda)};
    }
  }

  std::function<Outputs(Context&, Arguments&)> run_;
};

}  // namespace conform::metaops
