#include "harness/compare/values.h"

#include <algorithm>
#include <cmath>

namespace conform {
namespace {

bool part_agrees(double got, double expected, double tolerance, const FloatFormat& format) {
  if (std::isnan(expected)) return std::isnan(got);
  if (std::isinf(expected)) return got == expected;
  if (std::isinf(got)) return std::copysign(1.0, got) * expected + tolerance > format.max;
  return std::abs(got - expected) <= tolerance;
}

bool agrees(const Scalar& got, const Scalar& expected, double tolerance, DType dtype) {
  if (!is_inexact(dtype)) {
    const auto [low, high] = std::minmax({got.to_int(), expected.to_int()});
    return static_cast<double>(static_cast<std::uint64_t>(high) -
                               static_cast<std::uint64_t>(low)) <= tolerance;
  }
  const FloatFormat format = float_format(dtype);
  return part_agrees(got.to_double(), expected.to_double(), tolerance, format) &&
         part_agrees(got.to_complex().imag(), expected.to_complex().imag(), tolerance, format);
}

/// Infinite if only one of them is NaN.
double distance(const Scalar& a, const Scalar& b) {
  if (a.category() == Category::Integer) {
    return static_cast<double>(std::abs(static_cast<long double>(a.to_int()) - b.to_int()));
  }
  const auto apart = [](double x, double y) {
    if (x == y || (std::isnan(x) && std::isnan(y))) return 0.0;
    return std::isnan(x - y) ? HUGE_VAL : x - y;
  };
  return std::hypot(apart(a.to_double(), b.to_double()),
                    apart(a.to_complex().imag(), b.to_complex().imag()));
}

}  // namespace

double finite_magnitude(const Scalar& value) {
  const auto finite = [](double part) { return std::isfinite(part) ? part : 0.0; };
  const std::complex<double> number = value.to_complex();
  return std::min(std::hypot(finite(number.real()), finite(number.imag())),
                  float_format(DType::Float64).max);
}

Scalar element_at(const TensorResult& tensor, std::int64_t index) {
  const Elements& elements = *tensor.elements;
  if (is_complex(tensor.dtype)) {
    return std::complex(elements.reals[2 * index], elements.reals[2 * index + 1]);
  }
  return is_floating(tensor.dtype) ? Scalar(elements.reals[index]) : elements.integers[index];
}

double usual_relative_tolerance(DType dtype) {
  if (!is_inexact(dtype)) return 0;
  const int precision = float_format(dtype).precision;
  if (precision > 24) return 1e-7;
  if (precision == 24) return 1.3e-6;
  return precision == 11 ? 1e-3 : 4 * float_format(dtype).unit_roundoff();
}

double tolerance_around(double magnitude, double bound, DType dtype) {
  if (!is_inexact(dtype)) return bound;
  const FloatFormat format = float_format(dtype);
  // Half of float64's smallest subnormal is no double.
  const double underflow =
      std::max(format.smallest_subnormal() / 2, float_format(DType::Float64).smallest_subnormal());
  return bound + format.unit_roundoff() * (magnitude + bound) + underflow;
}

std::optional<ValueDifference> first_difference(const TensorResult& subject,
                                                const TensorResult& reference) {
  if (!subject.elements || !reference.elements) return std::nullopt;
  const bool subject_is_truth =
      reference.elements->bounds.empty() && !subject.elements->bounds.empty();
  const TensorResult& truth = subject_is_truth ? subject : reference;
  const TensorResult& tested = subject_is_truth ? reference : subject;
  const std::vector<double>& bounds = truth.elements->bounds;
  for (std::int64_t i = 0, count = element_count(truth.sizes); i < count; ++i) {
    if (!bounds.empty() && std::isinf(bounds[i])) continue;
    const Scalar expected = element_at(truth, i);
    const double tolerance =
        bounds.empty() ? 0 : tolerance_around(finite_magnitude(expected), bounds[i], truth.dtype);
    if (!agrees(element_at(tested, i), expected, tolerance, truth.dtype)) {
      return ValueDifference{i, tolerance, element_at(subject, i), element_at(reference, i)};
    }
  }
  return std::nullopt;
}

std::optional<ToleranceUse> closest_to_its_bound(const TensorResult& result,
                                                 const TensorResult& truth) {
  if (!result.elements || !is_floating(result.dtype) || !can_judge(truth, result))
    return std::nullopt;
  std::optional<ToleranceUse> closest;
  for (std::size_t i = 0; i < truth.elements->bounds.size(); ++i) {
    const double exact = truth.elements->reals[i];
    const ToleranceUse use{
        tolerance_around(std::abs(exact), truth.elements->bounds[i], truth.dtype),
        std::abs(result.elements->reals[i] - exact)};
    if (!std::isfinite(use.tolerance + use.error)) continue;
    if (!closest || use.error / use.tolerance > closest->error / closest->tolerance) closest = use;
  }
  return closest;
}

bool is_within_bounds(const TensorResult& result, const TensorResult& truth, std::int64_t element) {
  const Scalar exact = element_at(truth, element);
  const double bound = truth.elements->bounds[element];
  return agrees(element_at(result, element), exact,
                tolerance_around(finite_magnitude(exact), bound, truth.dtype), truth.dtype);
}

const TensorResult* inexact_result(const Outcome& outcome, const Place& place) {
  if (!place.result || *place.result >= outcome.results.size()) return nullptr;
  const auto* tensor = std::get_if<TensorResult>(&outcome.results[*place.result]);
  return tensor && tensor->elements && is_inexact(tensor->dtype) ? tensor : nullptr;
}

double relative_error(const Evidence& evidence) {
  const Place& place = evidence.mismatch.place;
  const TensorResult* subject = inexact_result(evidence.subject, place);
  const TensorResult* reference = inexact_result(evidence.reference, place);
  if (!subject || !reference || !place.element || subject->sizes != reference->sizes)
    return HUGE_VAL;
  double largest = 0;
  for (std::int64_t i = 0; i < element_count(reference->sizes); ++i)
    largest = std::max(largest, finite_magnitude(element_at(*reference, i)));
  return distance(element_at(*subject, *place.element), element_at(*reference, *place.element)) /
         largest;
}

bool differs_in_last_digits(const Evidence& evidence) {
  constexpr double kRoundings = 8;
  const TensorResult* result = inexact_result(evidence.subject, evidence.mismatch.place);
  return result != nullptr &&
         relative_error(evidence) <= kRoundings * float_format(result->dtype).unit_roundoff();
}

std::optional<NoVerdict> part_left_out(const Outcome& subject, const Outcome& reference,
                                       bool wants_values) {
  std::vector<const TensorResult*> tensors;
  for (const Outcome* outcome : {&reference, &subject}) {
    for (const Result& result : outcome->results) {
      if (const auto* tensor = std::get_if<TensorResult>(&result)) tensors.push_back(tensor);
    }
    for (const ArgumentAfter& argument : outcome->arguments_after)
      tensors.push_back(&argument.tensor);
  }
  std::optional<bool> is_bounded;
  for (const TensorResult* tensor : tensors) {
    if (tensor->dtype == DType::Other) return NoVerdict{Gap::Undescribable, "a dtype is unknown"};
    if (!wants_values || element_count(tensor->sizes) == 0) continue;
    if (!tensor->elements)
      return NoVerdict{Gap::ValuesNotCompared, "a result is too large, or has no plain values"};
    const std::vector<double>& bounds = tensor->elements->bounds;
    if (bounds.empty() || is_bounded == true) continue;
    is_bounded = std::ranges::any_of(bounds, [](double bound) { return !std::isinf(bound); });
  }
  if (is_bounded.value_or(true)) return std::nullopt;
  return NoVerdict{Gap::ValuesNotCompared, "on this input the oracle allows any value"};
}

bool can_judge(const TensorResult& truth, const TensorResult& result) {
  return truth.dtype == result.dtype && truth.sizes == result.sizes && truth.elements &&
         !truth.elements->bounds.empty();
}

std::optional<Ruling> worst_judged_difference(const TensorResult& subject,
                                              const TensorResult& reference,
                                              const TensorResult& truth) {
  if (!subject.elements || !reference.elements) return std::nullopt;
  std::optional<Ruling> worst;
  double widest = 0;
  for (std::int64_t i = 0, count = element_count(truth.sizes); i < count; ++i) {
    const double bound = truth.elements->bounds[i];
    const Scalar ours = element_at(subject, i);
    const Scalar theirs = element_at(reference, i);
    if (std::isinf(bound) || distance(ours, theirs) <= widest) continue;
    const Scalar exact = element_at(truth, i);
    const double tolerance = tolerance_around(finite_magnitude(exact), bound, truth.dtype);
    // A value that passes is the nearer one even if it is an infinity, by overflow.
    const auto remoteness = [&](const Scalar& value) {
      return std::pair(!agrees(value, exact, tolerance, truth.dtype), distance(value, exact));
    };
    if (!remoteness(ours).first && !remoteness(theirs).first) continue;
    Ruling ruling{{i, tolerance, ours, theirs}, exact};
    if (remoteness(ours) != remoteness(theirs)) {
      ruling.nearer = remoteness(ours) < remoteness(theirs) ? Side::Subject : Side::Reference;
    }
    if (worst && worst->nearer != ruling.nearer) continue;
    worst = ruling;
    widest = distance(ours, theirs);
  }
  return worst;
}

}  // namespace conform
