#include "harness/run/measured_truth.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

constexpr int kMostSamples = 8;
constexpr std::int64_t kLargestNudged = 1 << 20;
/// Nothing is wider than float64, so its results are held to fewer bits than they have.
constexpr int kMostPrecision = 37;
constexpr double kLeastUlps = 4;
constexpr double kTimesTheSensitivity = 3;
constexpr double kTimesTheReferencesError = 2;
/// A gradient comes of a chain of operators, each of which has its errors.
constexpr double kStepsOfAGradient = 4;
/// Small enough to stay on one side of a step, and large enough to stand out from float64's noise.
constexpr double kSmallStep = 0x1p-30;
constexpr double kNoiseOfFloat64 = 0x1p-44;

DType widest(DType dtype) { return is_complex(dtype) ? DType::Complex128 : DType::Float64; }

Call in_float64(Call call) {
  bool has_inexact = false;
  for (const auto& slot : call.tensors()) has_inexact |= is_inexact(slot.spec->dtype);
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (value.is<TensorSpec>() && is_inexact(value.as<TensorSpec>().dtype))
      value = with_dtype(value.as<TensorSpec>(), widest(value.as<TensorSpec>().dtype));
    if (parameter.type.base != BaseType::DType) return;
    if (value.is<None>() && !has_inexact) value = DType::Float64;
    if (value.is<std::string>() && is_inexact(parse_dtype(value.as<std::string>())))
      value = widest(parse_dtype(value.as<std::string>()));
  });
  return call;
}

Call with_each_part(Call call, const std::function<double(DType, double)>& change) {
  for (const auto& slot : call.tensors()) {
    TensorSpec& tensor = *slot.spec;
    if (!is_inexact(tensor.dtype) || tensor.storage_size() > kLargestNudged) continue;
    // Elements that move together show no cancellation among them.
    if (is_expanded(tensor) && can_be_listed(tensor)) tensor = with_plain_layout(tensor);
    TensorSpec::Values values = tensor.elements();
    for (Scalar& value : values) {
      const double real = change(tensor.dtype, value.to_double());
      const double imaginary =
          is_complex(tensor.dtype) ? change(tensor.dtype, value.to_complex().imag()) : 0;
      value = nearest_element(tensor.dtype, std::complex(real, imaginary));
    }
    tensor.data = std::move(values);
  }
  return call;
}

/// The tensor at a place among the results and then the written arguments.
template <typename AnyOutcome>
auto* tensor_at(AnyOutcome& outcome, std::size_t place) {
  const std::size_t results = outcome.results.size();
  if (place < results) return std::get_if<TensorResult>(&outcome.results[place]);
  return place - results < outcome.arguments_after.size()
             ? &outcome.arguments_after[place - results].tensor
             : nullptr;
}

/// The same, if it has the elements that `model` has there.
const TensorResult* like(const Outcome& outcome, const Outcome& model, std::size_t place) {
  const TensorResult* tensor = tensor_at(outcome, place);
  const TensorResult& wanted = *tensor_at(model, place);
  const bool fits = tensor != nullptr && tensor->elements && tensor->sizes == wanted.sizes &&
                    category(tensor->dtype) == category(wanted.dtype);
  return fits ? tensor : nullptr;
}

double apart(const TensorResult& a, const TensorResult& b, std::int64_t i) {
  return std::abs(element_at(a, i).to_complex() - element_at(b, i).to_complex());
}

double ulp_at(double magnitude, int precision, DType dtype) {
  const int exponent = std::max(std::ilogb(magnitude), float_format(dtype).min_exponent);
  return std::ldexp(1.0, exponent + 1 - precision);
}

std::set<double> magnitudes_in(const Call& call) {
  std::set<double> magnitudes;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    if (!is_inexact(tensor.dtype) || tensor.storage_size() > kLargestNudged) return;
    for (const Scalar& value : tensor.storage()) {
      for (const double part : {value.to_double(), value.to_complex().imag()}) {
        if (std::isfinite(part)) magnitudes.insert(std::abs(part));
      }
    }
  });
  return magnitudes;
}

}  // namespace

MeasuredTruth::MeasuredTruth(const Call& call, const Outcome& reference, Ask ask)
    : call_(call), reference_(reference), ask_(std::move(ask)), wide_call_(in_float64(call)) {}

bool MeasuredTruth::measure_more() {
  if (samples_ == 0) start();
  if (samples_++ == kMostSamples || estimates_.empty()) return false;
  add_sensitivity();
  // An activation hands on a part of its range as it is, and computes the rest.
  for (const double sign : {-1.0, 1.0}) {
    if (samples_ > 1 || std::ranges::none_of(estimates_, &Estimate::is_copied)) break;
    const Call other =
        with_each_part(wide_call_, [&](DType, double) { return sign * choices_->fraction(); });
    test_copying(other, ask_(other, 0));
  }
  if (samples_ > 1 && wide_call_ != call_) {
    const Call near =
        nudged(call_, [](DType one) { return 4 * float_format(one).unit_roundoff(); });
    const Outcome own = ask_(near, 0);
    add_noise(own, ask_(in_float64(near), 0));
  }
  outcome_ = bounded_;
  for (const Estimate& estimate : estimates_) {
    std::vector<double>& bounds = tensor_at(outcome_, estimate.place)->elements->bounds;
    if (!reference_.gradient_at(estimate.place).empty()) {
      for (double& bound : bounds) bound *= kStepsOfAGradient;
    } else if (estimate.is_copied()) {
      bounds.clear();
    }
  }
  return true;
}

void MeasuredTruth::start() {
  wide_ = wide_call_ == call_ ? reference_ : ask_(wide_call_, 0);
  if (!wide_.returned()) std::tie(wide_call_, wide_) = std::tie(call_, reference_);
  bounded_ = reference_;
  precision_ = kMostPrecision;
  bool has_inexact = false;
  for (const auto& slot : call_.tensors()) {
    if (!is_inexact(slot.spec->dtype)) continue;
    precision_ = std::min(precision_, float_format(slot.spec->dtype).precision);
    has_inexact |= !slot.parameter->is_out();
  }
  for (std::size_t at = 0; at < bounded_.results.size() + bounded_.arguments_after.size(); ++at) {
    TensorResult* tensor = tensor_at(bounded_, at);
    if (tensor == nullptr || !tensor->elements || !is_inexact(tensor->dtype)) continue;
    estimates_.push_back({at});
    std::vector<double>& values = tensor->elements->reals;
    if (const TensorResult* wide = like(wide_, reference_, at)) values = wide->elements->reals;
    const std::int64_t count = element_count(tensor->sizes);
    const int precision = std::min(precision_, float_format(tensor->dtype).precision);
    // With no input to nudge, nothing tells which elements come of cancellation. Nor does it in a
    // gradient, whose formula may be expanded in many ways.
    const bool is_gradient = !reference_.gradient_at(at).empty();
    double least_magnitude = 0;
    for (const double value : values) {
      if ((!has_inexact || is_gradient) && std::isfinite(value))
        least_magnitude = std::max(least_magnitude, std::abs(value));
    }
    // A sum in another order, in float32 at least, differs by a random walk of roundings.
    const double walk = std::sqrt(largest_tensor(call_) / std::max<double>(count, 1)) / 2;
    for (std::int64_t i = 0; i < count; ++i) {
      const double size = std::max(least_magnitude, finite_magnitude(element_at(*tensor, i)));
      const double ulp = ulp_at(size, precision, tensor->dtype);
      tensor->elements->bounds.push_back(
          std::max({std::min(kLeastUlps * ulp, size / 4), ulp,
                    walk * ulp_at(size, std::max(precision, 24), tensor->dtype)}));
    }
  }
  add_noise(reference_, wide_);
  // Where the reference has overflowed on the way, a kernel may or may not.
  for (const Estimate& estimate : estimates_) {
    const TensorResult& truth = *tensor_at(bounded_, estimate.place);
    for (std::int64_t i = 0; i < element_count(truth.sizes); ++i) {
      if (!is_within_bounds(*tensor_at(reference_, estimate.place), truth, i))
        widen(estimate.place, i, HUGE_VAL);
    }
  }
}

void MeasuredTruth::widen(std::size_t place, std::int64_t element, double bound) {
  double& own = tensor_at(bounded_, place)->elements->bounds[element];
  if (bound > own) own = bound;
}

Call MeasuredTruth::nudged(const Call& call, const std::function<double(DType)>& step) {
  return with_each_part(call, [&](DType dtype, double part) {
    const double sign = choices_->chance(50) ? 1 : -1;
    return part * (1 + sign * step(dtype) * (1 + choices_->fraction()) / 2);
  });
}

void MeasuredTruth::test_copying(const Call& call, const Outcome& outcome) {
  const std::set<double> inputs = magnitudes_in(call);
  for (Estimate& estimate : estimates_) {
    const TensorResult* before = like(wide_, reference_, estimate.place);
    const TensorResult* after = like(outcome, reference_, estimate.place);
    for (std::size_t i = 0; before && after && i < after->elements->reals.size(); ++i) {
      const double part = after->elements->reals[i];
      if (!(std::abs(part - before->elements->reals[i]) > 0)) continue;
      (inputs.contains(std::abs(part)) ? estimate.has_a_copy : estimate.is_computed) = true;
    }
  }
}

/// How far a result moves when the input moves by one rounding: a kernel that rounds on the way
/// may be as far off, and still be right.
void MeasuredTruth::add_sensitivity() {
  const auto step = [](DType dtype) {
    return std::max(kSmallStep, 2 * float_format(dtype).unit_roundoff());
  };
  double largest_step = kSmallStep;
  for_each_tensor(wide_call_, [&](const TensorSpec& tensor) {
    if (is_inexact(tensor.dtype)) largest_step = std::max(largest_step, step(tensor.dtype));
  });
  const Call near = nudged(wide_call_, step);
  const Outcome moved = ask_(near, samples_);
  test_copying(near, moved);
  const std::set<double> inputs = magnitudes_in(near);
  for (const Estimate& estimate : estimates_) {
    const TensorResult* before = like(wide_, reference_, estimate.place);
    const TensorResult* after = like(moved, reference_, estimate.place);
    const int precision =
        std::min(precision_, float_format(tensor_at(reference_, estimate.place)->dtype).precision);
    for (std::int64_t i = 0; before && after && i < element_count(before->sizes); ++i) {
      const double change = apart(*before, *after, i);
      // A step of the function, such as floor's at a whole number, excuses nothing.
      const double scale =
          std::max(finite_magnitude(element_at(*after, i)), inputs.empty() ? 0 : *inputs.rbegin());
      // A result that is zero but for float64's roundings moves by those alone.
      if (change <= kNoiseOfFloat64 * scale)
        widen(estimate.place, i, kTimesTheSensitivity * change);
      if (change <= 0x1p16 * largest_step * scale)
        widen(estimate.place, i,
              kTimesTheSensitivity * std::ldexp(change / largest_step, -precision));
    }
  }
}

/// How far the reference is from float64 on one input.
void MeasuredTruth::add_noise(const Outcome& own, const Outcome& wide) {
  for (const Estimate& estimate : estimates_) {
    const TensorResult* rounded = like(own, reference_, estimate.place);
    const TensorResult* exact = like(wide, reference_, estimate.place);
    if (rounded == nullptr || exact == nullptr) continue;
    const std::int64_t count = element_count(exact->sizes);
    // An error of many ulps comes of cancellation, and may as well hit another element.
    double absolute = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const double error = apart(*rounded, *exact, i);
      if (!std::isfinite(error)) continue;
      widen(estimate.place, i, kTimesTheReferencesError * error);
      const double ulp = ulp_at(finite_magnitude(element_at(*exact, i)),
                                float_format(rounded->dtype).precision, rounded->dtype);
      if (error > kLeastUlps * ulp) absolute = std::max(absolute, error);
    }
    for (std::int64_t i = 0; i < count; ++i)
      widen(estimate.place, i, kTimesTheReferencesError * absolute);
  }
}

}  // namespace conform
