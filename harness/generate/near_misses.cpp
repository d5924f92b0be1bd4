#include "harness/generate/near_misses.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.h"
#include "harness/compare/symptom.h"
#include "harness/edit/call_edits.h"
#include "harness/generate/repair.h"

namespace conform {
namespace {

constexpr std::size_t kMostMisses = 200;

std::string check_behind(const std::string& error, const Schema& schema) {
  std::string check = error_symptom(error, schema);
  // Checks without a message differ only in where they stand.
  for (const std::string_view word : split(error, ' ')) {
    if (is_source_location(word)) check += word;
  }
  return check;
}

int line_of(const std::string& error) {
  int line = 0;
  for (const std::string_view word : split(error, ' ')) {
    if (is_source_location(word))
      std::from_chars(word.data() + word.rfind(':') + 1, word.data() + word.size(), line);
  }
  return line;
}

/// The plainer call has fewer other things wrong with it. But kernels return early on empty
/// tensors.
auto badness(const Call& call) {
  std::set<DType> dtypes;
  std::int64_t oddities = 0;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (value.is<Scalar>() && parameter.type.is_integer())
      oddities += value == unit_integer(parameter) ? 0 : 1;
    if (value.is<SameAs>()) oddities += 2;
    if (!value.is<TensorSpec>()) return;
    const auto& tensor = value.as<TensorSpec>();
    dtypes.insert(tensor.dtype);
    oddities += std::ranges::count_if(tensor.sizes, [](std::int64_t size) { return size != 1; });
  });
  const std::int64_t unusual_dtypes =
      std::ssize(dtypes) - std::ranges::count(dtypes, DType::Float32);
  return std::tuple(has_empty_tensor(call), oddities + 2 * unusual_dtypes, largest_tensor(call));
}

}  // namespace

void NearMisses::add_hints(const std::string& error, const Schema& schema) {
  if (errors_.contains(error)) return;
  if (errors_.size() < kMostMisses) errors_.insert(error);
  if (checks_.size() < kMostMisses && checks_.insert(check_behind(error, schema)).second)
    hints_.learn_from(error);
}

void NearMisses::add(const Call& call, const std::string& error,
                     std::optional<std::size_t> parent) {
  const std::string check = check_behind(error, *call.schema);
  const std::size_t index = std::ranges::find(misses_, check, &Miss::check) - misses_.begin();
  const bool is_new = index == misses_.size();
  if (is_new && index == kMostMisses) return;
  if (is_new) {
    misses_.push_back({check, line_of(error), {call}, {call}});
    add_hints(error, *call.schema);
  }
  Miss& miss = misses_[index];
  miss.arrivals += parent == index ? 0 : 1;
  constexpr std::int64_t kSmall = 64;
  const bool is_plainest = badness(call) <= badness(miss.plainest.call);
  if (!is_plainest && (has_empty_tensor(call) ||
                       largest_tensor(call) > std::max(kSmall, largest_tensor(miss.latest.call))))
    return;
  miss.latest = {call};
  miss.latest.hints.learn_from(error);
  if (is_plainest) miss.plainest = miss.latest;
}

NearMisses::Pick NearMisses::pick(Choices& choices) {
  // Any slip leads back to an early check, but few calls get as far as a late one.
  const int last_line = std::ranges::max_element(misses_, {}, &Miss::line)->line;
  std::vector<double> weights;
  for (const Miss& miss : misses_) {
    const double wear = 3 + miss.arrivals + miss.tries / 8;
    weights.push_back((miss.line == last_line ? 8 : 1) / (wear * wear));
  }
  const std::size_t index = choices.weighted(weights);
  Miss& miss = misses_[index];
  miss.tries += 1;
  return {index, choices.chance(35) ? miss.latest : miss.plainest};
}

}  // namespace conform
