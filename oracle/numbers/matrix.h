#pragma once

#include <span>
#include <vector>

#include "oracle/numbers/number.h"

namespace conform::oracle {

/// A [rows, inner] matrix times an [inner, columns] one.
struct ProductShape {
  std::int64_t rows;
  std::int64_t inner;
  std::int64_t columns;
};

/// The product plus the addend, if there is one; all are row-major. Each element is bounded as a
/// dot product that is summed in any order.
template <typename T>
std::vector<T> matrix_product(std::span<const T> left, std::span<const T> right,
                              const ProductShape& shape, std::span<const T> addend = {});

}  // namespace conform::oracle
