#include "core/endings.h"

#include <algorithm>

#include "core/error.h"

namespace conform {
namespace {

struct GapWords {
  std::string_view name;
  std::string_view explanation;
};

// In the order of Gap.
constexpr GapWords kGapWords[]{
    {"unsupported", "a side does not take such a call"},
    {"needs-data", "a side needs data that it does not have"},
    {"no-kernel", "the reference has no kernel"},
    {"too-large", "a tensor is too large for a side"},
    {"out-of-memory", "a call needs more than --call-memory"},
    {"other-device", "the call is for a device that is not here"},
    {"undescribable", "a result is of a kind that conform cannot describe"},
    {"values-not-compared", "the metadata agree, and the values could not be compared"},
    {"fell-back", "the call was not compiled"},
    {"only-in-shared-code", "it differs only in code that was compiled for other calls too"},
    {"out-of-time", "the time ended during the call"},
    {"not-run", "the case was given, and the time ended before it had run"},
    {"bad-worker", "an earlier call, or another process, had spoiled the worker"},
    {"worker-error", "conform's own worker raised an exception"},
    {"no-backward", "the reference has no backward pass for the call"},
    {"refused-data", "the reference refuses data that the subject does not have"},
    {"spared", "the reference refuses it as it did many, or the baseline fails on it too"}};

}  // namespace

std::string_view name(Gap gap) { return kGapWords[static_cast<int>(gap)].name; }
std::string_view explanation(Gap gap) { return kGapWords[static_cast<int>(gap)].explanation; }

Gap parse_gap(std::string_view text) {
  const auto* found = std::ranges::find(kGapWords, text, &GapWords::name);
  if (found == std::end(kGapWords)) throw InputError("unknown reason for no verdict '{}'", text);
  return static_cast<Gap>(found - kGapWords);
}

void Endings::add(const NoVerdict& why, std::int64_t count) {
  if (count == 0) return;
  Gaps& gaps = no_verdict[why.gap];
  if (gaps.count == 0) gaps.first_detail = why.detail;
  gaps.count += count;
}

void Endings::add(const Endings& more) {
  agreed += more.agreed;
  mismatched += more.mismatched;
  invalid += more.invalid;
  metadata_only += more.metadata_only;
  for (const auto& [gap, gaps] : more.no_verdict) add({gap, gaps.first_detail}, gaps.count);
}

std::int64_t Endings::without_verdict() const {
  std::int64_t count = 0;
  for (const auto& [gap, gaps] : no_verdict) count += gaps.count;
  return count;
}

bool Endings::is_mostly_unjudged() const {
  std::int64_t unjudged = 0;
  for (const auto& [gap, gaps] : no_verdict) unjudged += gap < Gap::NoBackward ? gaps.count : 0;
  return unjudged > agreed + mismatched;
}

}  // namespace conform
