#include "harness/campaign/investigate.h"

#include "harness/edit/call_edits.h"
#include "harness/shrink/shrink.h"

namespace conform {
namespace {

// How many new signatures a shrink may try on a side that compiles, by the finding's severity.
constexpr std::size_t kCompilations[] = {0, 5, 14};
constexpr std::size_t kCheapCompilations[] = {8, 25, 60};
constexpr std::size_t kExports = 30;

/// A try at a hang costs time, and one at a crash or after earlier calls a process. Low findings
/// are many.
int shrink_budget(const Evidence& evidence) {
  if (evidence.is_hang()) return 12;
  if (evidence.mismatch.kind == Kind::Crash || !evidence.earlier.empty()) return 30;
  constexpr int kBySeverity[] = {60, 200, 600};
  if (!evidence.doubt.empty()) return kBySeverity[0];
  return kBySeverity[static_cast<int>(severity(evidence.mismatch.kind))];
}

}  // namespace

Shrunk smallest_showing(Examiner& examiner, const Evidence& evidence, bool keeps_sense,
                        Deadline end) {
  std::vector<Call> agreed;
  const auto with_passing = [&](Evidence smallest) {
    constexpr std::ptrdiff_t kMostPassing = 4;
    const auto first = agreed.end() - std::min(std::ssize(agreed), kMostPassing);
    return Shrunk{std::move(smallest), {first, agreed.end()}};
  };
  const auto shrunk = [&](const Evidence& start, std::size_t compilations) {
    Evidence smallest = start;
    const std::size_t most_compilations = examiner.compilations() + compilations;
    const bool keeps_passing =
        start.mode.name == evidence.mode.name && severity(start.mismatch.kind) > Severity::Low;
    const auto still_fails = [&](const Call& call) {
      if (examiner.compilations() >= most_compilations && examiner.would_compile(call))
        return false;
      if (must_stop(end) || (keeps_sense && !keeps_ties(start.call, call))) return false;
      auto again = examiner.reproduce(call, start, keeps_passing ? &agreed : nullptr);
      if (!again) return false;
      smallest = *std::move(again);
      return true;
    };
    shrink(start.call, still_fails, shrink_budget(start));
    return smallest;
  };
  const Severity weight = severity(evidence.mismatch.kind);
  for (const Mode& mode : examiner.subject().cheaper_modes) {
    Evidence wanted = evidence;
    wanted.mode = mode;
    const std::optional<Evidence> there = examiner.reproduce(evidence.call, wanted);
    if (!there) continue;
    const Evidence smallest = shrunk(*there, kCheapCompilations[static_cast<int>(weight)]);
    if (auto in_full = examiner.reproduce(smallest.call, evidence))
      return with_passing(*std::move(in_full));
  }
  return with_passing(shrunk(
      evidence, examiner.has_storage() ? kCompilations[static_cast<int>(weight)] : kExports));
}

}  // namespace conform
