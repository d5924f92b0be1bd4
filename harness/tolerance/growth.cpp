#include "harness/tolerance/growth.h"

#include <algorithm>
#include <cmath>

#include "harness/edit/call_edits.h"

namespace conform {
namespace {

constexpr std::int64_t kLargestTried = 256;
constexpr std::int64_t kLargestGrown = 1 << 15;
constexpr std::int64_t kRepeats = 32;

/// The sum of the bounds over the sum of the magnitudes; zero if there is none.
double relative_bound(const Outcome& outcome) {
  double bounds = 0;
  double magnitudes = 0;
  for (const Result& result : outcome.results) {
    const auto* tensor = std::get_if<TensorResult>(&result);
    if (tensor == nullptr || !tensor->elements || !is_floating(tensor->dtype)) continue;
    const Elements& elements = *tensor->elements;
    for (std::size_t i = 0; i < elements.bounds.size(); ++i) {
      if (!std::isfinite(elements.bounds[i] + elements.reals[i])) continue;
      bounds += elements.bounds[i];
      magnitudes += std::abs(elements.reals[i]);
    }
  }
  return magnitudes > 0 ? bounds / magnitudes : 0;
}

/// Told from the sizes alone: a size that a tensor has twice would make it very large.
bool can_grow(const Call& call, std::int64_t size, std::int64_t length) {
  return std::ranges::all_of(call.tensors(), [&](const auto& slot) {
    Dims sizes = slot.spec->sizes;
    std::ranges::replace(sizes, size, length);
    return element_count(sizes) <= kLargestGrown;
  });
}

}  // namespace

Call Reduction::at_length(std::int64_t length) const {
  return with_size_replaced(call, size, length, Follow::Extents);
}

std::optional<Reduction> find_reduction(const Call& call,
                                        const std::function<Outcome(const Call&)>& ask_oracle) {
  if (largest_tensor(call) > kLargestTried) return std::nullopt;
  const double usual = relative_bound(ask_oracle(call));
  Dims reduced = distinct_sizes(call);
  std::erase_if(reduced, [&](std::int64_t size) {
    return size < 2 || usual == 0 || !can_grow(call, size, kRepeats * size) ||
           relative_bound(ask_oracle(Reduction{call, size}.at_length(kRepeats * size))) < 2 * usual;
  });
  const std::int64_t longest = std::ranges::max(kReductionLengths);
  for (const std::int64_t size : reduced) {
    const auto image = [&](std::int64_t other) {
      return other != size && std::ranges::count(reduced, other) > 0 ? 1 : other;
    };
    Reduction reduction{with_mapped_sizes(call, image, Follow::Extents), size};
    if (can_grow(reduction.call, size, longest) && ask_oracle(reduction.call).returned()) {
      return reduction;
    }
  }
  return std::nullopt;
}

}  // namespace conform
