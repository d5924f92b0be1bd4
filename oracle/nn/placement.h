#pragma once

#include "oracle/tensor/tensor.h"

// What the operators that take index tensors share.

namespace conform::oracle {

inline void require_index_dtype(DType dtype) {
  require(dtype == DType::Int32 || dtype == DType::Int64, "indices must be int32 or int64");
}

/// How the values that are sent to one element combine.
enum class Combine { Replace, Sum, Product, Mean, Maximum, Minimum };

struct Placement {
  Combine combine = Combine::Replace;
  bool includes_self = true;  ///< the element's own value is among them
  /// Sums are made in the tensor's own dtype, half precision included, and not in float32.
  bool sums_in_dtype = false;
};

/// Sends element i of `values` to element `targets[i]` of `output`, in no particular order.
void place(const Tensor& output, const Dims& targets, const Tensor& values,
           const Placement& placement);

}  // namespace conform::oracle
