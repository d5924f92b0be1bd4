#include "harness/campaign/collector.h"

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/shrink/complexity.h"
#include "harness/shrink/shrink.h"
#include "harness/triage/garbage.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

/// Whether an overrun kills depends on the heap, and a repro should not be a matter of luck.
constexpr int kCrashConfirmations = 3;
/// After so many crashes that would not show again, further ones are only counted.
constexpr int kMostUnconfirmedCrashes = 4;
constexpr std::size_t kCompilationsPerShrink = 30;

/// A try at a hang costs the time limit, and one at a crash a process. Low findings are many.
int shrink_budget(const Mismatch& mismatch) {
  if (mismatch.kind == Kind::Crash) return is_hang(mismatch) ? 3 : 30;
  constexpr int kBySeverity[] = {60, 200, 600};
  return kBySeverity[static_cast<int>(severity(mismatch.kind))];
}

bool explains(const Finding& finding, const Evidence& evidence) {
  return finding.kind() == evidence.mismatch.kind &&
         finding.evidence.mismatch.symptom == evidence.mismatch.symptom &&
         (finding.needs.empty() || has_all(traits_of(evidence.call), finding.needs));
}

Traits needed_arguments(const Finding& finding) {
  return arguments_among({finding.needs.begin(), finding.needs.end()});
}

/// The shrinker defaults arguments first and surely, so one that is left marks a cause of its own.
bool subsumes(const Finding& general, const Finding& special) {
  return explains(general, special.evidence) &&
         needed_arguments(general) == needed_arguments(special);
}

/// A shrink can end in a local minimum, with needs that are none. Other starts get out of it.
bool deserves_another_start(const Finding& finding) {
  return severity(finding.kind()) == Severity::High && (finding.count == 1 || finding.count == 7) &&
         (!finding.needs.empty() || largest_tensor(finding.evidence.call) > 1);
}

}  // namespace

void Collector::add(const Evidence& evidence, bool tampered) {
  // The most specific finding that fits.
  const auto fit = [&](const Group& group) {
    return explains(group.finding, evidence) ? std::ssize(group.finding.needs) : -1;
  };
  auto known = std::ranges::max_element(groups_, {}, fit);
  if (known != groups_.end() && fit(*known) < 0) known = groups_.end();
  const bool is_new = known == groups_.end();
  if (is_new && evidence.mismatch.kind == Kind::Crash) return add_crash(evidence, tampered);
  const bool is_first_sound_case =
      !is_new && known->only_when_tampered && !tampered && is_internal(*evidence.call.schema) &&
      severity(evidence.mismatch.kind) > Severity::Low && evidence.mismatch.kind != Kind::Crash;
  if (is_new || is_first_sound_case || may_hide_another_cause(known->finding, evidence) ||
      (!examiner_.compiles() && deserves_another_start(known->finding))) {
    return merge(investigate(evidence, tampered));
  }
  ++known->finding.count;
  known->only_when_tampered &= tampered;
}

bool Collector::may_hide_another_cause(const Finding& finding, const Evidence& evidence) {
  constexpr int kMostTries = 3;
  return severity(finding.kind()) == Severity::High &&
         arguments_among(traits_of(evidence.call)) != needed_arguments(finding) &&
         tries_with_arguments_[finding.cause()]++ < kMostTries;
}

/// A crash is often the doing of an earlier call, so it is confirmed before any work goes into it.
void Collector::add_crash(const Evidence& evidence, bool tampered) {
  if (unconfirmed_crashes_ >= kMostUnconfirmedCrashes || !crashes_every_time(evidence)) {
    ++unconfirmed_crashes_;
    return;
  }
  Group group = investigate(evidence, tampered);
  if (group.finding.evidence.call != evidence.call && !crashes_every_time(group.finding.evidence)) {
    group.finding.evidence = evidence;
  }
  merge(std::move(group));
}

bool Collector::crashes_every_time(const Evidence& evidence) {
  examiner_.restart();
  // Each crash leaves the next try a fresh process.
  for (int left = is_hang(evidence.mismatch) ? 1 : kCrashConfirmations; left > 0; --left) {
    if (!examiner_.reproduce(evidence.call, evidence)) return false;
  }
  return true;
}

Collector::Group Collector::investigate(const Evidence& evidence, bool tampered) {
  const bool has_needs = severity(evidence.mismatch.kind) == Severity::High;
  const bool must_keep_ties = !tampered && is_internal(*evidence.call.schema);
  Evidence smallest = evidence;
  const std::size_t most_compilations = examiner_.compilations() + kCompilationsPerShrink;
  const auto still_fails = [&](const Call& call) {
    if (examiner_.compilations() >= most_compilations && examiner_.would_compile(call)) {
      return false;
    }
    if (must_stop(end_) || (must_keep_ties && !keeps_ties(evidence.call, call))) return false;
    auto again = examiner_.reproduce(call, evidence);
    if (!again) return false;
    smallest = *std::move(again);
    return true;
  };
  if (keep_ == Keep::Smallest || has_needs) {
    shrink(evidence.call, still_fails, shrink_budget(evidence.mismatch));
  }
  return {{examiner_.pair(), keep_ == Keep::Smallest ? smallest : evidence, needs_of(smallest)},
          tampered};
}

void Collector::merge(Group group) {
  const auto absorb = [](Group& general, const Group& special) {
    general.finding.count += special.finding.count;
    general.only_when_tampered &= special.only_when_tampered;
  };
  // A case that makes sense is a better example than a smaller one that may not.
  const auto rank = [](const Group& one) {
    const Call& call = one.finding.evidence.call;
    return std::pair(one.only_when_tampered && is_internal(*call.schema), complexity(call));
  };
  for (Group& other : groups_) {
    if (!subsumes(other.finding, group.finding)) continue;
    if (other.finding.needs == group.finding.needs && rank(group) < rank(other)) {
      other.finding.evidence = group.finding.evidence;
    }
    if (has_all({group.finding.needs.begin(), group.finding.needs.end()}, other.finding.needs) ||
        !subsumes(group.finding, other.finding)) {
      return absorb(other, group);
    }
  }
  std::erase_if(groups_, [&](const Group& other) {
    const bool is_special_case = subsumes(group.finding, other.finding);
    if (is_special_case) absorb(group, other);
    return is_special_case;
  });
  groups_.push_back(std::move(group));
}

std::vector<Finding> Collector::finish(OpSummary& summary) {
  // One restart serves all of a task's findings, and the next task: forks are much of a sweep.
  examiner_.restart();
  summary.unconfirmed += unconfirmed_crashes_;
  std::vector<Finding> findings;
  for (auto& [finding, only_when_tampered] : groups_) {
    // What was compiled for an earlier call must have no part in it.
    if (examiner_.compiles()) examiner_.restart();
    if (finding.kind() != Kind::Crash &&
        !examiner_.reproduce(finding.evidence.call, finding.evidence)) {
      summary.unconfirmed += finding.count;
      continue;
    }
    finding.garbage = garbage_reason(finding.evidence, only_when_tampered);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace conform
