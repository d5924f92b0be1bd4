#pragma once

#include <cstdint>

#include "core/dims.h"

namespace conform::oracle {

using std::int64_t;

/// Arithmetic on sizes that come from arguments: an overflow rejects the call.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_multiply(int64_t a, int64_t b);
int64_t checked_numel(const Dims& sizes);
/// Rounds toward minus infinity. The divisor is positive.
int64_t floor_divide(int64_t a, int64_t b);

/// A dimension that may count from the end. A 0-d tensor takes 0 and -1.
int64_t wrap_dim(int64_t dim, int64_t rank);
/// The same for each, in the order given. One that is named twice rejects the call.
Dims wrap_dims(const Dims& dims, int64_t rank);
/// 0, 1, …, count - 1
Dims all_dims(int64_t count);
bool has_dim(const Dims& dims, int64_t dim);

Dims broadcast_sizes(const Dims& a, const Dims& b);

}  // namespace conform::oracle
