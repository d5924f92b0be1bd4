#include "oracle/tensor/shape.h"

#include <algorithm>
#include <numeric>

#include "oracle/refusal.h"

namespace conform::oracle {

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), "a size overflows");
  return sum;
}

int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), "a size overflows");
  return product;
}

int64_t checked_numel(const Dims& sizes) {
  if (has_dim(sizes, 0)) return 0;
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, checked_multiply);
}

int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

int64_t wrap_dim(int64_t dim, int64_t rank) {
  const int64_t count = std::max<int64_t>(rank, 1);
  require(dim >= -count && dim < count, "a dimension is out of range");
  return dim < 0 ? dim + count : dim;
}

Dims wrap_dims(const Dims& dims, int64_t rank) {
  Dims wrapped;
  for (const int64_t dim : dims) {
    require(!has_dim(wrapped, wrap_dim(dim, rank)), "a dimension is named twice");
    wrapped.push_back(wrap_dim(dim, rank));
  }
  return wrapped;
}

Dims all_dims(int64_t count) {
  Dims dims(count);
  std::iota(dims.begin(), dims.end(), 0);
  return dims;
}

bool has_dim(const Dims& dims, int64_t dim) {
  return std::find(dims.begin(), dims.end(), dim) != dims.end();
}

Dims broadcast_sizes(const Dims& a, const Dims& b) {
  Dims sizes = a.size() < b.size() ? b : a;
  const Dims& shorter = a.size() < b.size() ? a : b;
  auto size = sizes.end() - std::ssize(shorter);
  for (const int64_t other : shorter) {
    require(*size == other || *size == 1 || other == 1, "the sizes do not broadcast");
    if (*size == 1) *size = other;
    ++size;
  }
  return sizes;
}

}  // namespace conform::oracle
