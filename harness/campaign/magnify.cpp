#include "harness/campaign/magnify.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/run/truth.h"

namespace conform {
namespace {

constexpr std::int64_t kLeastFactor = 4;
constexpr std::int64_t kMostFactor = 2048;

/// Equal values, or few, would add up exactly.
Call with_varied_values(Call call) {
  std::int64_t seed = 0;
  for (const auto& [name, parameter, tensor] : call.tensors()) {
    if (is_operand(*parameter, *tensor)) tensor->data = TensorSpec::Seed{seed++};
  }
  return call;
}

bool holds_lengths(const Parameter& parameter) {
  const Role role = role_of(parameter);
  return role == Role::Extent || parameter.name == "kernel_size" ||
         (role == Role::Other && parameter.type.base == BaseType::SymInt);
}

/// Raises at most one size of each tensor and each list of lengths. The digits of `way` say
/// which, and how. Null if there are not so many ways.
std::optional<Call> lengthened(Call call, std::int64_t way, std::int64_t factor) {
  const auto next_of = [&](std::int64_t count) {
    return std::exchange(way, way / (count + 1)) % (count + 1) - 1;
  };
  // Groups and strides tie sizes by a ratio, and padding by a difference.
  const bool keeps_ratios = next_of(1) < 0;
  const auto raised = [&](std::int64_t size) {
    return keeps_ratios ? size * factor : size + 2 * factor;
  };
  for (const auto& slot : call.tensors()) {
    Dims sizes = slot.spec->sizes;
    const std::int64_t dim = next_of(std::ssize(sizes));
    if (dim < 0) continue;
    sizes[dim] = raised(sizes[dim]);
    *slot.spec = with_sizes(*slot.spec, sizes);
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!holds_lengths(call.schema->arguments[i])) continue;
    std::vector<Value*> lengths;
    for_each_item(call.arguments[i], [&](Value& item) {
      const std::int64_t length = item.is<Scalar>() ? item.as<Scalar>().to_int() : 0;
      if (length > 0 && length <= kLargestDrawn) lengths.push_back(&item);
    });
    if (const std::int64_t at = next_of(std::ssize(lengths)); at >= 0)
      *lengths[at] = raised(lengths[at]->as<Scalar>().to_int());
  }
  return way == 0 ? std::optional(std::move(call)) : std::nullopt;
}

/// It grows with the length of that result's sums. 0 if the call is invalid or too large.
double widest_bound(const Call& call, std::size_t result) {
  if (largest_tensor(call) > kLargestDrawn) return 0;
  const std::vector<Result> results = run_oracle(call).results;
  const auto* tensor =
      result < results.size() ? std::get_if<TensorResult>(&results[result]) : nullptr;
  if (!tensor || !tensor->elements || element_count(tensor->sizes) > kLargestDrawn) return 0;
  double widest = 0;
  for (const double bound : tensor->elements->bounds)
    widest = std::max(widest, std::isfinite(bound) ? bound : 0);
  return widest;
}

/// The oracle tells which sizes must change together, and which of them make a sum longer.
std::vector<Call> with_longer_sums(const Call& call, std::size_t result) {
  constexpr std::int64_t kMostWays = 20'000;
  constexpr std::size_t kMostCalls = 4;
  const double usual = widest_bound(call, result);
  // The widest bound may allow for a habit of eager's, so a few unlike ones are tried.
  std::map<int, std::int64_t, std::greater<>> ways;
  for (std::int64_t way = 1; way < kMostWays && usual > 0; ++way) {
    const std::optional<Call> longer = lengthened(call, way, kLeastFactor);
    if (!longer) break;
    if (const double gain = widest_bound(*longer, result) / usual; gain > 1.5)
      ways.try_emplace(std::ilogb(gain), way);
  }
  std::vector<Call> calls;
  for (const auto& [gain, way] : ways) {
    if (calls.size() == kMostCalls) break;
    for (std::int64_t factor = kLeastFactor; factor <= kMostFactor; factor *= 2) {
      std::optional<Call> longer = lengthened(call, way, factor);
      if (!longer || widest_bound(*longer, result) == 0) break;
      if (factor == kLeastFactor) calls.emplace_back();
      calls.back() = *std::move(longer);
    }
  }
  return calls;
}

/// For operators that the oracle lacks.
std::optional<Call> with_largest_size_longer(const Call& call) {
  const Dims sizes = distinct_sizes(call);
  const std::int64_t size = sizes.empty() ? 0 : std::ranges::max(sizes);
  for (std::int64_t length = 2 * kMostFactor; size > 1 && length > size; length /= 2) {
    Call longer = with_size_replaced(call, size, length, Follow::Extents);
    if (largest_tensor(longer) <= kLargestDrawn) return longer;
  }
  return std::nullopt;
}

/// So far that squares lose most of the digits in which the first tensor's elements differ.
std::optional<Call> far_from_zero(Call call) {
  if (call.tensors().empty()) return std::nullopt;
  TensorSpec& tensor = *call.tensors()[0].spec;
  if (!is_floating(tensor.dtype) || !can_be_listed(tensor)) return std::nullopt;
  const double mean = std::ldexp(1, float_format(tensor.dtype).precision / 3);
  TensorSpec::Values values = tensor.elements();
  for (Scalar& value : values) value = round_to(tensor.dtype, mean + 1.1 * value.to_double());
  tensor.data = std::move(values);
  return call;
}

bool is_slight(const Evidence& evidence) {
  constexpr double kHardToSee = 1e-4;
  return differs_in_last_digits(evidence) || relative_error(evidence) < kHardToSee;
}

}  // namespace

Evidence magnified(Evidence slight, const Show& show) {
  if (!is_slight(slight) || largest_tensor(slight.call) > kLargestDrawn) return slight;
  const Call varied = with_varied_values(slight.call);
  std::vector<Call> steps = with_longer_sums(varied, slight.mismatch.place.result.value_or(0));
  for (const std::optional<Call>& step :
       {steps.empty() ? with_largest_size_longer(varied) : std::nullopt, far_from_zero(varied)}) {
    if (step) steps.push_back(*step);
  }
  for (const Call& step : steps) {
    std::optional<Evidence> shown = show(step);
    if (shown && !is_slight(*shown) && oddities_of(*shown).weight <= oddities_of(slight).weight)
      return *std::move(shown);
  }
  return slight;
}

}  // namespace conform
