#include "harness/campaign/collector.h"

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/run/interrupt.h"
#include "harness/shrink/complexity.h"
#include "harness/shrink/shrink.h"
#include "harness/triage/garbage.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

/// A symptom that fresh processes keep failing to show is only counted from then on.
constexpr int kMostFailedConfirmations = 4;
/// Whether an overrun kills depends on the heap, and a repro should not be a matter of luck.
constexpr int kCrashConfirmations = 3;

/// A try at a hang costs the time limit, one at a crash a process; low findings are many.
int shrink_budget(const Mismatch& mismatch) {
  if (mismatch.kind == Kind::Crash) return is_hang(mismatch) ? 3 : 40;
  constexpr int kBySeverity[] = {60, 200, 600};
  return kBySeverity[static_cast<int>(severity(mismatch.kind))];
}

bool explains(const Finding& finding, const Mismatch& mismatch, const Traits& traits) {
  return finding.kind() == mismatch.kind && finding.evidence.mismatch.symptom == mismatch.symptom &&
         has_all(traits, finding.needs);
}

bool explains(const Finding& general, const Finding& special) {
  return explains(general, special.evidence.mismatch, traits_of(special.evidence.call));
}

}  // namespace

void Collector::add(const Evidence& evidence, bool tampered) {
  const Traits traits = traits_of(evidence.call);
  const auto known = std::ranges::find_if(groups_, [&](const Group& group) {
    return explains(group.finding, evidence.mismatch, traits);
  });
  if (known == groups_.end()) {
    if (auto finding = investigate(evidence)) merge({*std::move(finding), tampered});
    return;
  }
  const std::int64_t count = ++known->finding.count;

  known->only_when_tampered &= tampered;
  // A shrink can end in a local minimum, with needs that are none. Other starts get out of it.
  const bool could_be_better =
      !known->finding.needs.empty() || largest_tensor(known->finding.evidence.call) > 1;
  const bool tries_again = severity(evidence.mismatch.kind) == Severity::High && could_be_better &&
                           (count == 2 || count == 8);
  if (!tries_again || keep_ == Keep::AsGiven) return;
  const Evidence smallest = shrunk(evidence);
  if (needs_of(smallest) == known->finding.needs &&
      complexity(smallest.call) >= complexity(known->finding.evidence.call)) {
    return;
  }
  if (auto again = confirmed(smallest)) {
    --known->finding.count;
    merge({{examiner_.pair(), *again, needs_of(*again)}, tampered});
  }
}

std::optional<Finding> Collector::investigate(const Evidence& evidence) {
  const std::pair symptom{evidence.mismatch.kind, evidence.mismatch.symptom};
  if (unconfirmed_[symptom] < kMostFailedConfirmations) {
    const Evidence smallest = shrunk(evidence);
    std::optional<Evidence> shown = confirmed(keep_ == Keep::Smallest ? smallest : evidence);
    if (!shown && keep_ == Keep::Smallest && smallest.call != evidence.call)
      shown = confirmed(evidence);
    if (shown) return Finding{examiner_.pair(), *std::move(shown), needs_of(smallest)};
  }
  ++unconfirmed_[symptom];
  return std::nullopt;
}

Evidence Collector::shrunk(const Evidence& evidence) {
  const bool has_needs = severity(evidence.mismatch.kind) == Severity::High;
  if (keep_ == Keep::AsGiven && !has_needs) return evidence;
  Evidence smallest = evidence;
  const auto still_fails = [&](const Call& call) {
    auto again = is_interrupted() ? std::nullopt : examiner_.reproduce(call, evidence);
    if (again) smallest = *std::move(again);
    return again.has_value();
  };
  shrink(evidence.call, still_fails, shrink_budget(evidence.mismatch));
  return smallest;
}

std::optional<Evidence> Collector::confirmed(const Evidence& evidence) {
  const Mismatch& mismatch = evidence.mismatch;
  // These are most findings, and a fork each would be most of a sweep: they share one, at the end.
  if (severity(mismatch.kind) == Severity::Low) return evidence;
  const int times = mismatch.kind == Kind::Crash && !is_hang(mismatch) ? kCrashConfirmations : 1;
  std::optional<Evidence> again = evidence;
  for (int i = 0; i < times && again; ++i) {
    examiner_.restart();
    again = examiner_.reproduce(evidence.call, evidence);
  }
  return again;
}

void Collector::merge(Group group) {
  for (Group& other : groups_) {
    if (!explains(other.finding, group.finding)) continue;
    if (other.finding.needs == group.finding.needs &&
        complexity(group.finding.evidence.call) < complexity(other.finding.evidence.call)) {
      other.finding.evidence = std::move(group.finding.evidence);
    }
    other.finding.count += group.finding.count;
    other.only_when_tampered &= group.only_when_tampered;
    return;
  }
  std::erase_if(groups_, [&](const Group& other) {
    if (!explains(group.finding, other.finding)) return false;
    group.finding.count += other.finding.count;
    group.only_when_tampered &= other.only_when_tampered;
    return true;
  });
  groups_.push_back(std::move(group));
}

std::vector<Finding> Collector::finish(OpSummary& summary) {
  examiner_.restart();
  std::vector<Finding> findings;
  for (auto& [finding, only_when_tampered] : groups_) {
    if (severity(finding.kind()) == Severity::Low && !is_interrupted() &&
        !examiner_.reproduce(finding.evidence.call, finding.evidence)) {
      summary.unconfirmed += finding.count;
      continue;
    }
    finding.garbage = garbage_reason(finding.evidence, only_when_tampered);
    findings.push_back(std::move(finding));
  }
  for (const auto& [symptom, count] : unconfirmed_) summary.unconfirmed += count;
  return findings;
}

}  // namespace conform
