#include "harness/tolerance/closeness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "harness/compare/values.h"

namespace conform {
namespace {

/// Zero, then 1.0e-46, 1.1e-46 and so on, past the range of float32 at both ends.
const std::vector<double>& two_digit_numbers() {
  static const std::vector<double> kNumbers = [] {
    std::vector<double> numbers{0};
    for (int exponent = -47; exponent <= 38; ++exponent) {
      for (int digits = 10; digits < 100; ++digits) {
        numbers.push_back(std::stod(fmt::format("{}e{}", digits, exponent)));
      }
    }
    return numbers;
  }();
  return kNumbers;
}

template <typename Passes>
double least_that(const Passes& passes) {
  const std::vector<double>& numbers = two_digit_numbers();
  return *std::partition_point(numbers.begin(), numbers.end() - 1,
                               [&](double number) { return !passes(number); });
}

}  // namespace

Tolerance default_tolerance(DType dtype) {
  constexpr double kAbsolute = 1e-5;
  return {dtype == DType::BFloat16 ? 1.6e-2 : usual_relative_tolerance(dtype), kAbsolute};
}

void Closeness::add(double actual, double expected) {
  if (expected != 0) ++count_by_exponent_[std::ilogb(expected)];
  const double magnitude = std::abs(expected);
  const double difference = round_to(dtype_, std::abs(actual - expected));
  auto next = deciding_.upper_bound(magnitude);
  if (difference <= (next == deciding_.begin() ? 0 : std::prev(next)->second)) return;
  while (next != deciding_.end() && next->second <= difference) next = deciding_.erase(next);
  deciding_[magnitude] = difference;
}

bool Closeness::passes(Tolerance tolerance) const {
  // Kernels differ in whether they round a scalar term, so the lesser of the two must do.
  const double absolute =
      std::min(round_to(DType::Float32, tolerance.atol), round_to(dtype_, tolerance.atol));
  const double rtol = round_to(DType::Float32, tolerance.rtol);
  return std::ranges::all_of(deciding_, [&](const auto& entry) {
    return entry.second <= round_to(dtype_, absolute + round_to(dtype_, rtol * entry.first));
  });
}

Tolerance Closeness::smallest() const {
  constexpr double kLeastRtol = 1e-9;
  if (deciding_.empty()) return {};
  const auto allowance = [&](Tolerance tolerance) {
    double sum = 0;
    for (const auto& [exponent, count] : count_by_exponent_) {
      sum += static_cast<double>(count) *
             std::log(tolerance.atol + std::ldexp(tolerance.rtol, exponent));
    }
    return sum;
  };
  const auto with_least_atol = [&](double rtol) {
    return Tolerance{rtol, least_that([&](double atol) { return passes({rtol, atol}); })};
  };
  Tolerance best = with_least_atol(0);
  for (const double rtol : two_digit_numbers()) {
    if (rtol < kLeastRtol || rtol > 1) continue;
    const Tolerance candidate = with_least_atol(rtol);
    if (allowance(candidate) < allowance(best)) best = candidate;
  }
  return best;
}

}  // namespace conform
