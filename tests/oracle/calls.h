#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "core/catalog.h"
#include "oracle/oracle.h"

namespace conform::testing {

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Contiguous; seeded if no values are given.
inline TensorSpec tensor(DType dtype, const Dims& sizes, const TensorSpec::Values& values = {}) {
  TensorSpec spec = TensorSpec::contiguous(dtype, sizes);
  if (!values.empty()) spec.data = values;
  return spec;
}

inline TensorSpec floats(const TensorSpec::Values& values, DType dtype = DType::Float32) {
  return tensor(dtype, {std::ssize(values)}, values);
}

inline TensorSpec strided(const Dims& sizes, const Dims& strides) {
  return {.sizes = sizes, .strides = strides};
}

/// Runs "add.Tensor" and the like on the oracle.
inline Outcome run(const std::string& op, const NamedArguments& arguments) {
  const Call call = bind_arguments(Catalog::bundled().at("aten::" + op), arguments);
  return make_oracle()->run({.call = call, .wants_values = true});
}

/// One tensor among the results of a call that must return.
inline TensorResult result(const std::string& op, const NamedArguments& arguments,
                           std::size_t index = 0) {
  const Outcome outcome = run(op, arguments);
  EXPECT_TRUE(outcome.returned()) << outcome.message;
  return std::get<TensorResult>(outcome.results.at(index));
}

inline std::vector<double> reals(const TensorResult& tensor) {
  return tensor.elements.value().reals;
}
inline Dims integers(const TensorResult& tensor) { return tensor.elements.value().integers; }
inline std::vector<double> bounds(const TensorResult& tensor) {
  return tensor.elements.value().bounds;
}

/// Matches these values to about seven digits.
inline auto near(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::NanSensitiveDoubleNear(1e-7), values);
}

}  // namespace conform::testing
