#include "harness/campaign/investigate.h"

#include "harness/edit/call_edits.h"
#include "harness/shrink/shrink.h"

namespace conform {
namespace {

constexpr std::size_t kCompilationsPerShrink = 30;

/// A try at a hang costs time, and one at a crash or after earlier calls a process. Low findings
/// are many.
int shrink_budget(const Evidence& evidence) {
  if (evidence.is_hang()) return 12;
  if (evidence.mismatch.kind == Kind::Crash || !evidence.earlier.empty()) return 30;
  constexpr int kBySeverity[] = {60, 200, 600};
  return kBySeverity[static_cast<int>(severity(evidence.mismatch.kind))];
}

}  // namespace

Evidence smallest_showing(Examiner& examiner, const Evidence& evidence, bool keeps_sense,
                          Deadline end) {
  Evidence smallest = evidence;
  const std::size_t most_compilations = examiner.compilations() + kCompilationsPerShrink;
  const auto still_fails = [&](const Call& call) {
    if (examiner.compilations() >= most_compilations && examiner.would_compile(call)) return false;
    if (must_stop(end) || (keeps_sense && !keeps_ties(evidence.call, call))) return false;
    auto again = examiner.reproduce(call, evidence);
    if (!again) return false;
    smallest = *std::move(again);
    return true;
  };
  shrink(evidence.call, still_fails, shrink_budget(evidence));
  return smallest;
}

}  // namespace conform
