#include "oracle/nn/choices.h"
#include "oracle/nn/dot_products.h"
#include "oracle/nn/nn.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

constexpr DTypes kMultiplied = kIntegers | kInexact;

/// Checks two matrices, or two equally long batches of them.
ProductShape shape_of(const Tensor& left, const Tensor& right, int64_t rank) {
  common_device({left, right});
  require(left.rank() == rank && right.rank() == rank, "an operand has the wrong rank");
  require(left.size(-1) == right.size(-2), "the inner sizes differ");
  require(rank == 2 || left.sizes[0] == right.sizes[0], "the batch sizes differ");
  // With nothing to multiply, bmm does not compare the dtypes, and the second one counts.
  const bool is_idle = rank == 3 && (left.numel() == 0 || right.numel() == 0);
  require(is_idle || left.dtype == right.dtype, "the operands differ in dtype");
  return {left.size(-2), left.size(-1), right.size(-1)};
}

template <int64_t rank>
Tensor multiply(const Tensor& left, const Tensor& right) {
  const ProductShape shape = shape_of(left, right, rank);
  Dims sizes = left.sizes;
  sizes.back() = shape.columns;
  Tensor output = right.new_empty(sizes);
  if (output.numel() == 0 || shape.inner == 0) {
    output.fill(0);
    return output;
  }
  require_kernel(left.dtype, kMultiplied);
  if (!left.has_values()) return output;
  require_affordable({output.numel(), shape.inner});
  with_number_type(left.dtype, [&]<typename T>() {
    const std::vector<T> a = left.values<T>();
    const std::vector<T> b = right.values<T>();
    std::vector<T> products;
    for (int64_t i = 0; std::ssize(products) < output.numel(); ++i) {
      append(products, dot_products(left.dtype, lane_of(a, i, shape.rows * shape.inner),
                                    lane_of(b, i, shape.inner * shape.columns), shape));
    }
    output.write(products);
  });
  return output;
}

/// Half-precision kernels keep their scalars in float32.
DType scalar_dtype(DType dtype) { return kHalves.contains(dtype) ? DType::Float32 : dtype; }

template <typename T>
std::vector<T> scaled(std::vector<T> numbers, const Scalar& factor, DType factor_dtype) {
  // A complex product by one still turns an infinity into NaN.
  if (factor.to_complex() == 1.0 && !is_complex(factor_dtype)) return numbers;
  const T number = scalar_as<T>(factor, factor_dtype);
  for (T& each : numbers) each *= number;
  return numbers;
}

/// A factor that is zero in the kernel's type keeps even NaNs out.
bool vanishes(const Scalar& factor, DType dtype) {
  return is_inexact(dtype) && !nearest_element(scalar_dtype(dtype), factor).to_bool();
}

/// With nothing to multiply, `beta` may become an element of the dtype. One that only then is zero
/// lets NaNs through.
template <typename T>
std::vector<T> scaled_addend(const Tensor& self, const Scalar& beta) {
  return beta.to_bool() ? scaled(self.values<T>(), beta, self.dtype) : std::vector<T>(self.numel());
}

template <typename T>
std::vector<T> scaled_sum(const Tensor& self, const Tensor& left, const Tensor& right,
                          const ProductShape& shape, const Scalar& beta, const Scalar& alpha) {
  const DType dtype = self.dtype;
  const DType factor_dtype = scalar_dtype(dtype);
  const std::vector<T> addend = vanishes(beta, dtype)
                                    ? std::vector<T>(self.numel())
                                    : scaled(self.values<T>(), beta, factor_dtype);
  const std::vector<T> a = left.values<T>();
  const std::vector<T> b = right.values<T>();
  std::vector<T> sums = dot_products<T>(dtype, scaled(a, alpha, factor_dtype), b, shape, addend);
  if (alpha.to_complex() == 1.0) return sums;

  // A kernel may as well scale the other operand or the product, and skip a product scaled by zero.
  const auto by_right = dot_products<T>(dtype, a, scaled(b, alpha, factor_dtype), shape, addend);
  const auto by_product = scaled(dot_products<T>(dtype, a, b, shape), alpha, factor_dtype);
  const bool may_skip = vanishes(alpha, dtype);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = either(either(sums[i], by_right[i]), by_product[i] + addend[i]);
    if (may_skip) sums[i] = either(sums[i], addend[i]);
  }
  return sums;
}

Tensor addmm(const Tensor& self, const Tensor& left, const Tensor& right, const Scalar& beta,
             const Scalar& alpha) {
  const ProductShape shape = shape_of(left, right, 2);
  common_device({self, left});
  require(self.dtype == left.dtype, "the operands differ in dtype");
  const Tensor addend = self.expanded({shape.rows, shape.columns});
  Tensor output = self.new_empty(addend.sizes);
  if (output.numel() == 0) return output;
  if (shape.inner > 0) {
    require_kernel(self.dtype, kMultiplied);
    require_fits(alpha, scalar_dtype(self.dtype));
    require_fits(beta, scalar_dtype(self.dtype));
  } else {
    require(!beta.to_bool() || beta.category() <= category(self.dtype),
            "beta is of a higher category than the tensors");
  }
  if (!self.has_values()) return output;
  with_number_type(self.dtype, [&]<typename T>() {
    output.write(shape.inner == 0 ? scaled_addend<T>(addend, beta)
                                  : scaled_sum<T>(addend, left, right, shape, beta, alpha));
  });
  return output;
}

}  // namespace

void register_matmul(Registry& registry) {
  registry.add("mm.default", multiply<2>);
  registry.add("bmm.default", multiply<3>);
  registry.add("addmm.default", addmm);
}

}  // namespace conform::oracle
