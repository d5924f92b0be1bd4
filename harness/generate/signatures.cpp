#include "harness/generate/signatures.h"

#include <algorithm>
#include <map>

#include "harness/edit/call_edits.h"
#include "harness/generate/features.h"
#include "harness/generate/value_sets.h"

namespace conform {
namespace {

constexpr std::int64_t kLargestResized = 1 << 12;

bool has_complex_number(const Call& call) {
  bool found = false;
  for_each_value(call, [&](const Parameter& /*parameter*/, const Value& value) {
    found |= value.is<Scalar>() && value.as<Scalar>().category() == Category::Complex;
    found |= value.is<TensorSpec>() && is_complex(value.as<TensorSpec>().dtype);
  });
  return found;
}

}  // namespace

int Novelty::of(const Call& call) const {
  const auto is_new = [&](std::uint64_t feature) { return !seen_.contains(feature); };
  const Features features = features_of(call, for_compilers_);
  const auto alone = static_cast<int>(std::ranges::count_if(features.alone, is_new));
  const auto paired = static_cast<int>(std::ranges::count_if(features.paired, is_new));
  // The share of its pairs, since by their count a tensor would always beat a number.
  if (for_compilers_) return 100 * alone + 100 * paired / std::max<int>(features.paired.size(), 1);
  // Few programs use complex numbers, and a cause is shown by the first call that meets it.
  constexpr int kHeadStart = 1000;
  const int count = alone + paired;
  return count == 0 || has_complex_number(call) ? count : count + kHeadStart;
}

void Novelty::add(const Call& call) {
  const Features features = features_of(call, for_compilers_);
  seen_.insert(features.alone.begin(), features.alone.end());
  seen_.insert(features.paired.begin(), features.paired.end());
}

void Novelty::add_refused(const Call& call) {
  constexpr int kMostRefusals = 3;
  const Features features = features_of(call, for_compilers_);
  for (const auto* some : {&features.alone, &features.paired}) {
    for (const std::uint64_t feature : *some) {
      if (++refusals_[feature] == kMostRefusals) seen_.insert(feature);
    }
  }
}

Call with_other_values(Draw& draw, Call call) {
  const ValueSet set = draw.options().for_compilers ? draw.pick(kValueSets) : ValueSet::Usual;
  return with_value_set(draw, set, std::move(call));
}

Call with_other_sizes(Draw& draw, const Call& call) {
  std::map<std::int64_t, std::int64_t> images;
  for (const std::int64_t size : distinct_sizes(call)) {
    if (size > 1)
      images[size] = images.empty() && draw.chance(30) ? draw.boundary_size() : draw.size(2);
  }
  const auto image = [&](std::int64_t size) { return size > 1 ? images.at(size) : size; };
  Call resized = with_mapped_sizes(call, image, Follow::Nothing);
  return largest_tensor(resized) <= kLargestResized ? resized : call;
}

}  // namespace conform
