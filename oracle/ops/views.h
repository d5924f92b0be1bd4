#pragma once

#include "oracle/tensor/tensor.h"

// The views that other operators build on.

namespace conform::oracle {

Tensor select(const Tensor& self, int64_t dim, int64_t index);
Tensor slice(const Tensor& self, int64_t dim, std::optional<int64_t> start,
             std::optional<int64_t> end, int64_t step);
Tensor unsqueeze(Tensor self, int64_t dim);

}  // namespace conform::oracle
