#include "harness/tolerance/errors.h"

#include <algorithm>
#include <cmath>

#include "harness/compare/values.h"

namespace conform {

double ulp_at(double value, DType dtype) {
  const FloatFormat format = float_format(dtype);
  return std::ldexp(1.0, std::max(std::ilogb(value), format.min_exponent) - format.precision + 1);
}

std::optional<ElementError> Errors::add(const Outcome& subject, const Outcome& oracle) {
  std::optional<ElementError> worst;
  for (std::size_t i = 0; i < std::min(subject.results.size(), oracle.results.size()); ++i) {
    const auto* actual = std::get_if<TensorResult>(&subject.results[i]);
    const auto* exact = std::get_if<TensorResult>(&oracle.results[i]);
    // Results that differ in dtype or sizes are findings, and reported as such.
    if (actual == nullptr || exact == nullptr || !actual->elements || !can_judge(*exact, *actual)) {
      continue;
    }
    const std::int64_t count = element_count(exact->sizes);
    if (exact->dtype != dtype_) {
      unmeasured_.other_dtype += count;
      continue;
    }
    for (std::int64_t at = 0; at < count; ++at) {
      const double got = actual->elements->reals[at];
      const double truth = exact->elements->reals[at];
      const std::optional<double> ulp = add_element(got, truth, exact->elements->bounds[at]);
      if (ulp && (!worst || *ulp > worst->ulp)) worst = ElementError{*ulp, i, at, got, truth};
    }
  }
  return worst;
}

std::optional<double> Errors::add_element(double actual, double exact, double bound) {
  const double expected = round_to(dtype_, exact);
  const bool has_finite_difference = std::isfinite(round_to(dtype_, actual - expected));
  if (has_finite_difference && std::isfinite(bound)) {
    closeness_.add(actual, expected);
    return ulps_.emplace_back(std::abs(actual - exact) / ulp_at(exact, dtype_));
  }
  if (std::isfinite(exact) && std::isinf(expected)) {
    ++unmeasured_.overflowing;
  } else {
    ++(std::isfinite(exact) && std::isinf(bound) ? unmeasured_.unbounded : unmeasured_.non_finite);
  }
  const bool is_same = actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (!is_same && !has_finite_difference) ++unmeasured_.never_close;
  return std::nullopt;
}

double Errors::quantile(double fraction) const {
  const auto place = ulps_.begin() + std::llround(fraction * static_cast<double>(measured() - 1));
  std::nth_element(ulps_.begin(), place, ulps_.end());
  return *place;
}

}  // namespace conform
