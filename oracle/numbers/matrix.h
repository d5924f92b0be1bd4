#pragma once

#include <span>
#include <vector>

#include "oracle/numbers/number.h"

namespace conform::oracle {

/// The product of a [rows, inner] and an [inner, columns] matrix, all three row-major. Each element
/// is bounded as a dot product that is summed in any order.
template <typename T>
std::vector<T> matrix_product(std::span<const T> left, std::span<const T> right, std::int64_t rows,
                              std::int64_t inner, std::int64_t columns);

}  // namespace conform::oracle
