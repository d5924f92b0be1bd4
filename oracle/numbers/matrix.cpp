#include "oracle/numbers/matrix.h"

#include <Eigen/Core>
#include <optional>

#include "oracle/numbers/sum.h"

namespace conform::oracle {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The values of a matrix whose elements are all exact and too small for any sum to overflow.
std::optional<Matrix> plain_values(std::span<const Real> elements, std::int64_t rows,
                                   std::int64_t columns, DType format) {
  const double largest = std::cbrt(float_format(format).max);
  Matrix values(rows, columns);
  for (std::int64_t i = 0; i < values.size(); ++i) {
    const Real& element = elements[i];
    const bool is_plain = element.error == 0 && std::abs(element.value) < largest;
    if (!is_plain || element.format != format) return std::nullopt;
    values(i) = element.value;
  }
  return values;
}

/// γ(n) Σ|aᵢbᵢ|, and what n products may lose to underflow.
std::vector<Real> plain_product(const Matrix& left, const Matrix& right, DType format) {
  const auto terms = static_cast<double>(left.cols());
  const double growth = accumulated_rounding(terms, format);
  const double underflow = terms * float_format(format).smallest_subnormal();
  const Matrix values = left * right;
  const Matrix magnitudes = Matrix(left.cwiseAbs()) * Matrix(right.cwiseAbs());
  std::vector<Real> product;
  product.reserve(values.size());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    product.emplace_back(values(i), growth * magnitudes(i) + underflow, format);
  }
  return product;
}

}  // namespace

template <typename T>
std::vector<T> matrix_product(std::span<const T> left, std::span<const T> right, std::int64_t rows,
                              std::int64_t inner, std::int64_t columns) {
  if (rows == 0 || columns == 0) return {};
  if constexpr (std::is_same_v<T, Real>) {
    if (inner > 0 && byte_size(left[0].format) > 2) {
      const auto a = plain_values(left, rows, inner, left[0].format);
      const auto b = plain_values(right, inner, columns, left[0].format);
      if (a && b) return plain_product(*a, *b, left[0].format);
    }
  }
  std::vector<Sum<T>> sums(rows * columns);
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    for (std::int64_t k = 0; k < inner; ++k) {
      sums[i].add(left[i / columns * inner + k] * right[k * columns + i % columns]);
    }
  }
  return totals(sums);
}

template std::vector<Int> matrix_product(std::span<const Int>, std::span<const Int>, std::int64_t,
                                         std::int64_t, std::int64_t);
template std::vector<Real> matrix_product(std::span<const Real>, std::span<const Real>,
                                          std::int64_t, std::int64_t, std::int64_t);
template std::vector<Complex> matrix_product(std::span<const Complex>, std::span<const Complex>,
                                             std::int64_t, std::int64_t, std::int64_t);

}  // namespace conform::oracle
