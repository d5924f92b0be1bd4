#pragma once

#include "core/call.h"
#include "core/catalog.h"

namespace conform {

inline Call call_of(std::string_view op, const NamedArguments& arguments) {
  return bind_arguments(Catalog::bundled().at(op), arguments);
}

inline TensorSpec floats(const Dims& sizes) {
  return TensorSpec::contiguous(DType::Float32, sizes);
}

inline TensorSpec floats(const Dims& sizes, const Dims& strides) {
  return {DType::Float32, sizes, strides};
}

}  // namespace conform
