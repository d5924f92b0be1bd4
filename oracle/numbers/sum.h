#pragma once

#include <span>
#include <vector>

#include "oracle/numbers/number.h"

namespace conform::oracle {

/// A sum whose terms a kernel may add in any order and grouping. A chain of `+` would bound only
/// its own order. It accumulates in the coarsest format among the terms.
template <typename T>
class Sum;

template <>
class Sum<Int> {
 public:
  void add(const Int& term) { total_ += term; }
  Int total() const { return total_; }

 private:
  Int total_;
};

/// For n nonzero terms the bound is their own errors plus γ(n − 1) Σ|xᵢ|.
template <>
class Sum<Real> {
 public:
  void add(const Real& term);
  Real total() const;

 private:
  double positive_ = 0;   ///< the finite terms above zero
  double negative_ = 0;   ///< the magnitudes of those below
  double nonfinite_ = 0;  ///< the infinities and NaNs
  double error_ = 0;
  double count_ = 0;
  DType format_ = DType::Float64;
};

template <>
class Sum<Complex> {
 public:
  void add(const Complex& term) {
    re_.add(term.re);
    im_.add(term.im);
  }
  Complex total() const { return {re_.total(), im_.total()}; }

 private:
  Sum<Real> re_;
  Sum<Real> im_;
};

template <typename T>
T sum_of(std::span<const T> terms) {
  Sum<T> sum;
  for (const T& term : terms) sum.add(term);
  return sum.total();
}

template <typename T>
std::vector<T> totals(const std::vector<Sum<T>>& sums) {
  std::vector<T> values;
  values.reserve(sums.size());
  for (const Sum<T>& sum : sums) values.push_back(sum.total());
  return values;
}

/// γ(n) = (1 + u)ⁿ − 1: the relative error that n roundings in a row can build up.
double accumulated_rounding(double count, DType format);

}  // namespace conform::oracle
