#include "harness/generate/near_misses.h"

#include <algorithm>

#include "core/text.h"
#include "harness/compare/symptom.h"
#include "harness/edit/call_edits.h"

namespace conform {
namespace {

std::string check_behind(const std::string& error, const Schema& schema) {
  std::string check = error_symptom(error, schema);
  // Checks without a message differ only in where they stand.
  for (const std::string_view word : split(error, ' ')) {
    if (is_source_location(word)) check += word;
  }
  return check;
}

/// The smaller call has fewer other things wrong with it. But kernels return early on empty
/// tensors.
auto badness(const Call& call) {
  constexpr std::int64_t kSmall = 16;
  return std::pair(has_empty_tensor(call), std::max(largest_tensor(call), kSmall));
}

}  // namespace

void NearMisses::add(const Call& call, const std::string& error,
                     std::optional<std::size_t> parent) {
  constexpr std::size_t kMostMisses = 200;
  const std::string check = check_behind(error, *call.schema);
  const std::size_t index = std::ranges::find(misses_, check, &Miss::check) - misses_.begin();
  const bool is_new = index == misses_.size();
  if (is_new && index == kMostMisses) return;
  if (is_new) {
    misses_.push_back({check, call});
    hints_.learn_from(error);
  }
  Miss& miss = misses_[index];
  miss.arrivals += parent == index ? 0 : 1;
  if (badness(call) > badness(miss.call)) return;
  miss.call = call;
  miss.hints = {};
  miss.hints.learn_from(error);
}

std::size_t NearMisses::pick(Choices& choices) {
  // Any slip leads back to an early check, but few calls get as far as a late one.
  std::vector<double> sums;
  for (const Miss& miss : misses_) {
    const double wear = 3 + miss.arrivals + miss.tries / 8;
    sums.push_back((sums.empty() ? 0 : sums.back()) + 1 / (wear * wear));
  }
  const std::size_t index =
      std::ranges::lower_bound(sums, choices.fraction() * sums.back()) - sums.begin();
  misses_[index].tries += 1;
  return index;
}

}  // namespace conform
