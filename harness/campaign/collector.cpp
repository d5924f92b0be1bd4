#include "harness/campaign/collector.h"

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/shrink/shrink.h"
#include "harness/triage/causes.h"
#include "harness/triage/garbage.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

/// Whether an overrun kills depends on the heap, and a repro should not be a matter of luck.
constexpr int kCrashConfirmations = 3;
/// After so many crashes that would not show again, further ones are only counted.
constexpr int kMostUnconfirmedCrashes = 4;
constexpr std::size_t kCompilationsPerShrink = 30;
constexpr int kMostTriesWithArguments = 3;
/// Only the hang that is reported has to last the whole time limit.
constexpr double kPatienceAfterAHang = 0.05;

/// A try at a hang costs time, and one at a crash a process. Low findings are many.
int shrink_budget(const Mismatch& mismatch) {
  if (mismatch.kind == Kind::Crash) return is_hang(mismatch) ? 12 : 30;
  constexpr int kBySeverity[] = {60, 200, 600};
  return kBySeverity[static_cast<int>(severity(mismatch.kind))];
}

/// A shrink can end in a local minimum, with needs that are none. Other starts get out of it.
bool deserves_another_start(const Finding& finding) {
  return severity(finding.kind()) == Severity::High && (finding.count == 1 || finding.count == 7) &&
         (!finding.needs.empty() || largest_tensor(finding.evidence.call) > 1);
}

}  // namespace

void Collector::start_from(std::vector<Finding> findings) {
  findings_ = std::move(findings);
  for (const Finding& finding : findings_) {
    confirmed_.emplace(finding.id(), finding.evidence.call);
    if (is_hang(finding.evidence.mismatch)) patience_ = kPatienceAfterAHang;
  }
  examiner_.set_patience(patience_);
}

void Collector::add(const Evidence& evidence, bool tampered) {
  // The most specific finding that fits.
  const auto fit = [&](const Finding& finding) {
    return explains(finding, evidence) ? std::ssize(finding.needs) : -1;
  };
  const auto known = std::ranges::max_element(findings_, {}, fit);
  const bool is_new = known == findings_.end() || fit(*known) < 0;
  if (is_new && evidence.mismatch.kind == Kind::Crash) return add_crash(evidence, tampered);
  const bool is_first_sound_case =
      !is_new && known->only_when_tampered && !tampered && is_internal(*evidence.call.schema) &&
      severity(evidence.mismatch.kind) > Severity::Low && evidence.mismatch.kind != Kind::Crash;
  if (is_new || is_first_sound_case || may_hide_another_cause(*known, evidence) ||
      (!examiner_.compiles() && deserves_another_start(*known))) {
    Finding finding = investigate(evidence, tampered);
    // A shrink that was cut short leaves needs that are none, which would pass for another cause.
    if (is_new || !must_stop(end_)) return merge_finding(findings_, std::move(finding));
  }
  ++known->count;
  known->only_when_tampered &= tampered;
}

bool Collector::may_hide_another_cause(const Finding& finding, const Evidence& evidence) {
  return severity(finding.kind()) == Severity::High &&
         arguments_among(traits_of(evidence.call)) != needed_arguments(finding) &&
         tries_with_arguments_[finding.cause()]++ < kMostTriesWithArguments;
}

/// A death is often the doing of an earlier call, so it is confirmed before any work goes into it.
void Collector::add_crash(const Evidence& evidence, bool tampered) {
  const bool hangs = is_hang(evidence.mismatch);
  if (unconfirmed_crashes_ >= kMostUnconfirmedCrashes ||
      (!hangs && !crashes_every_time(evidence))) {
    ++unconfirmed_crashes_;
    return;
  }
  if (hangs) examiner_.set_patience(kPatienceAfterAHang);
  Finding finding = investigate(evidence, tampered);
  examiner_.set_patience(1);
  const bool was_shrunk = finding.evidence.call != evidence.call;
  std::optional<Evidence> shown = evidence;
  if (was_shrunk && !hangs && crashes_every_time(finding.evidence)) shown = finding.evidence;
  if (hangs) {
    examiner_.restart();
    shown = examiner_.reproduce(finding.evidence.call, evidence);
    if (!shown && was_shrunk) shown = examiner_.reproduce(evidence.call, evidence);
    if (shown) patience_ = kPatienceAfterAHang;
  }
  examiner_.set_patience(patience_);
  unconfirmed_crashes_ += shown ? 0 : 1;
  if (!shown) return;
  finding.evidence = *std::move(shown);
  merge_finding(findings_, std::move(finding));
}

bool Collector::crashes_every_time(const Evidence& evidence) {
  examiner_.restart();
  // Each crash leaves the next try a fresh process.
  for (int left = kCrashConfirmations; left > 0; --left) {
    if (!examiner_.reproduce(evidence.call, evidence)) return false;
  }
  return true;
}

Finding Collector::investigate(const Evidence& evidence, bool tampered) {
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
  return {.pair = examiner_.pair(),
          .evidence = keep_ == Keep::Smallest ? smallest : evidence,
          .needs = needs_of(smallest),
          .only_when_tampered = tampered};
}

std::vector<Finding> Collector::confirmed(OpSummary& summary) {
  // One restart serves all of a task's findings, and the next task: a new process is slow for a
  // good while, as it copies the pages that it touches.
  const auto is_minor = [](const Finding& one) { return severity(one.kind()) == Severity::Low; };
  if (std::ranges::all_of(findings_, is_minor)) {
    examiner_.restart_sides_with_data();
  } else {
    examiner_.restart();
  }
  std::erase_if(findings_, [&](const Finding& finding) {
    const Evidence& evidence = finding.evidence;
    const auto earlier = confirmed_.find(finding.id());
    if (earlier != confirmed_.end() && earlier->second == evidence.call) return false;
    // What was compiled for an earlier call must have no part in it.
    if (examiner_.compiles()) examiner_.restart();
    const bool shows =
        finding.kind() == Kind::Crash || examiner_.reproduce(evidence.call, evidence);
    if (shows) confirmed_.insert_or_assign(finding.id(), evidence.call);
    unconfirmed_ += shows ? 0 : finding.count;
    return !shows;
  });
  summary.unconfirmed += unconfirmed_ + unconfirmed_crashes_;
  for (Finding& finding : findings_) {
    finding.garbage = garbage_reason(finding.evidence, finding.only_when_tampered);
  }
  return findings_;
}

}  // namespace conform
