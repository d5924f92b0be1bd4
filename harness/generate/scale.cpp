#include "harness/generate/scale.h"

#include <algorithm>

#include "harness/edit/call_edits.h"

namespace conform {
namespace {

/// The boldest first, since a call at full size takes the reference long.
std::vector<Call> smaller_calls(const Call& call) {
  Dims sizes = distinct_sizes(call);
  std::ranges::sort(sizes, std::greater());
  // Sizes that differ stay different, or they would be changed together from then on.
  std::int64_t unused = 3;
  while (std::ranges::count(sizes, unused) > 0) ++unused;
  std::vector<Call> calls;
  const auto add = [&](const SizeMap& map) {
    calls.push_back(with_mapped_sizes(call, map, Follow::Extents));
  };
  for (const std::int64_t size : sizes) {
    if (size > unused) add([&](std::int64_t one) { return one == size ? unused : one; });
  }
  for (const std::int64_t size : sizes) {
    for (const std::int64_t factor : {16, 7, 4, 3, 2}) {
      if (size % factor != 0 || size <= factor) continue;
      // A product of sizes, as in a view, shrinks along with a factor of it.
      add([&](std::int64_t one) { return one % size == 0 ? one / factor : one; });
      // So do the sizes before and after a window with a stride.
      add([&](std::int64_t one) { return one == size || one == 2 * size ? one / factor : one; });
    }
  }
  return calls;
}

}  // namespace

Call scaled_down(Call call, std::int64_t most, const std::function<Outcome(const Call&)>& ask) {
  constexpr int kMostTries = 150;
  // Until the reference can hold the call, nothing says which changes keep it valid.
  bool is_too_large = largest_tensor(call) > most && ask(call).status == Status::Declined;
  for (int tries = 0; largest_tensor(call) > most;) {
    const std::vector<Call> calls = smaller_calls(call);
    const auto smaller = std::ranges::find_if(calls, [&](const Call& one) {
      if (largest_tensor(one) >= largest_tensor(call) || ++tries > kMostTries) return false;
      const Outcome outcome = ask(one);
      is_too_large &= !outcome.returned();
      return outcome.returned() || (is_too_large && outcome.status == Status::Declined);
    });
    if (smaller == calls.end()) break;
    call = *smaller;
  }
  return call;
}

}  // namespace conform
