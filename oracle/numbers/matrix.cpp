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

/// γ(n) (Σ|aᵢbᵢ| + |c|), and what n products may lose to underflow.
std::optional<std::vector<Real>> plain_product(std::span<const Real> left,
                                               std::span<const Real> right,
                                               const ProductShape& shape,
                                               std::span<const Real> addend) {
  if (shape.inner == 0 || byte_size(left[0].format) == 2) return std::nullopt;
  const DType format = left[0].format;
  const auto a = plain_values(left, shape.rows, shape.inner, format);
  const auto b = plain_values(right, shape.inner, shape.columns, format);
  const auto c = addend.empty() ? Matrix(Matrix::Zero(shape.rows, shape.columns))
                                : plain_values(addend, shape.rows, shape.columns, format);
  if (!a || !b || !c) return std::nullopt;
  const double terms = shape.inner + (addend.empty() ? 0 : 1);
  const double growth = accumulated_rounding(terms, format);
  const double underflow = terms * float_format(format).smallest_subnormal();
  const Matrix values = *a * *b;
  const Matrix magnitudes = Matrix(a->cwiseAbs()) * Matrix(b->cwiseAbs());
  std::vector<Real> product;
  product.reserve(values.size());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    const double magnitude = magnitudes(i) + std::abs((*c)(i));
    product.emplace_back(values(i) + (*c)(i), growth * magnitude + underflow, format);
  }
  return product;
}

template <typename T>
void add_product(Sum<T>& sum, const T& a, const T& b) {
  sum.add(a * b);
}

/// A kernel may sum the products of real parts apart from those of imaginary parts.
void add_product(Sum<Complex>& sum, const Complex& a, const Complex& b) {
  sum.add(Complex(a.re) * b);
  sum.add(Complex(0.0, a.im) * b);
}

}  // namespace

template <typename T>
std::vector<T> matrix_product(std::span<const T> left, std::span<const T> right,
                              const ProductShape& shape, std::span<const T> addend) {
  const auto [rows, inner, columns] = shape;
  if (rows == 0 || columns == 0) return {};
  if constexpr (std::is_same_v<T, Real>) {
    if (auto product = plain_product(left, right, shape, addend)) return *std::move(product);
  }
  std::vector<Sum<T>> sums(rows * columns);
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    if (!addend.empty()) sums[i].add(addend[i]);
    for (std::int64_t k = 0; k < inner; ++k) {
      add_product(sums[i], left[i / columns * inner + k], right[k * columns + i % columns]);
    }
  }
  return totals(sums);
}

template std::vector<Int> matrix_product(std::span<const Int>, std::span<const Int>,
                                         const ProductShape&, std::span<const Int>);
template std::vector<Real> matrix_product(std::span<const Real>, std::span<const Real>,
                                          const ProductShape&, std::span<const Real>);
template std::vector<Complex> matrix_product(std::span<const Complex>, std::span<const Complex>,
                                             const ProductShape&, std::span<const Complex>);

}  // namespace conform::oracle
