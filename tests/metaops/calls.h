#pragma once

#include <gtest/gtest.h>

#include "core/catalog.h"
#include "metaops/metaops.h"

namespace conform::metaops {

inline TensorSpec tensor(const Dims& sizes, DType dtype = DType::Float32) {
  return TensorSpec::contiguous(dtype, sizes);
}

inline TensorSpec strided(const Dims& sizes, const Dims& strides, DType dtype = DType::Float32) {
  return {.dtype = dtype, .sizes = sizes, .strides = strides};
}

inline TensorSpec on(Device device, TensorSpec spec) {
  spec.device = device;
  return spec;
}

/// The arguments go by position, and the rest take their defaults.
inline Call call_of(const std::string& overload, const std::vector<Value>& arguments) {
  Call call = Call::with_defaults(Catalog::bundled().at("aten::" + overload));
  std::copy(arguments.begin(), arguments.end(), call.arguments.begin());
  return call;
}

inline Outcome run(const std::string& overload, const std::vector<Value>& arguments) {
  static const auto kMetaOps = make_metaops();
  return kMetaOps->run({call_of(overload, arguments)});
}

inline TensorResult result_of(const Outcome& outcome, std::size_t index = 0) {
  EXPECT_TRUE(outcome.returned()) << outcome.message;
  return std::get<TensorResult>(outcome.results.at(index));
}

inline TensorResult result(const std::string& overload, const std::vector<Value>& arguments) {
  return result_of(run(overload, arguments));
}

inline Status status(const std::string& overload, const std::vector<Value>& arguments) {
  return run(overload, arguments).status;
}

}  // namespace conform::metaops
