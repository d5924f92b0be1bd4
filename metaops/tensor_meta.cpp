#include "metaops/tensor_meta.h"

#include "metaops/refusal.h"

namespace conform::metaops {

Size TensorMeta::size(std::int64_t dim) const {
  if (dim < -rank() || dim >= rank()) reject("a tensor lacks a dimension that the call needs");
  return sizes[dim < 0 ? dim + rank() : dim];
}

TensorMeta wrap_number(const Scalar& number) {
  // In the order of Category.
  constexpr DType kWidest[] = {DType::Bool, DType::Int64, DType::Float64, DType::Complex128};
  return {.dtype = kWidest[static_cast<int>(number.category())], .number = number};
}

}  // namespace conform::metaops
