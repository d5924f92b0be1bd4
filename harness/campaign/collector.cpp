#include "harness/campaign/collector.h"

#include <algorithm>

#include "core/text.h"
#include "harness/campaign/diagnose.h"
#include "harness/campaign/investigate.h"
#include "harness/campaign/repeating.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/triage/causes.h"
#include "harness/triage/garbage.h"
#include "harness/triage/ordinary.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

constexpr int kMostTriesWithArguments = 3;
constexpr int kMostProbesOfArguments = 40;
/// Only the hang that is reported has to last the whole time limit.
constexpr double kPatienceAfterAHang = 0.05;

/// A shrink can end in a local minimum, with needs that are none. Other starts get out of it.
bool deserves_another_start(const Finding& finding) {
  return severity(finding.kind()) == Severity::High && (finding.count == 1 || finding.count == 7) &&
         (!finding.needs.empty() || largest_tensor(finding.evidence.call) > 1);
}

bool needs_more_than_its_call(const Evidence& evidence) {
  return evidence.intermittent || !evidence.earlier.empty();
}

/// Whether it is so common that sensible calls must show it too, and not guesses alone.
bool is_the_rule(const Finding& finding, const OpSummary& summary) {
  constexpr double kNearlyAll = 0.8;
  constexpr double kMoreThanOverrunsHit = 0.1;
  const double share = finding.kind() == Kind::Mutation ? kMoreThanOverrunsHit : kNearlyAll;
  return finding.kind() != Kind::Crash && finding.count >= share * summary.compared;
}

}  // namespace

void Collector::start_from(std::vector<Finding> findings) {
  findings_ = std::move(findings);
  for (const Finding& finding : findings_) {
    confirmed_.emplace(finding.id(), finding.evidence.call);
    if (finding.evidence.is_hang()) examiner_.terms.patience = kPatienceAfterAHang;
  }
}

Finding* Collector::finding_for(const Evidence& evidence) {
  const auto fit = [&](const Finding& finding) {
    if (!explains(finding, evidence) || outweighs(evidence, finding.evidence)) return -1;
    return outweighs(finding.evidence, evidence) ? 0 : 1 + static_cast<int>(finding.needs.size());
  };
  const auto best = std::ranges::max_element(findings_, {}, fit);
  return best == findings_.end() || fit(*best) < 0 ? nullptr : &*best;
}

std::optional<NoVerdict> Collector::add(const Evidence& evidence, bool tampered) {
  constexpr std::size_t kMostFailingCalls = 32;
  std::optional<NoVerdict> gap = fold(evidence, tampered);
  Finding* finding =
      gap || severity(evidence.mismatch.kind) == Severity::Low ? nullptr : finding_for(evidence);
  if (finding == nullptr || outweighs(finding->evidence, evidence)) return gap;
  Outline& outline = finding->outline;
  if (outline.failing.size() < kMostFailingCalls && largest_tensor(evidence.call) <= kLargestDrawn)
    outline.failing.insert(digest_of(arguments_text(evidence.call)));
  if (evidence.is_given) outline.examples.insert(digest_without_data(evidence.call));
  return gap;
}

void Collector::note_what_it_lacks(const Call& call, const Verdict& verdict) {
  constexpr std::size_t kMostPassing = 10;
  constexpr std::int64_t kMostElements = 64;
  if (verdict.evidence.empty() || !verdict.compared || largest_tensor(call) < 2 ||
      largest_tensor(call) > kMostElements)
    return;
  const std::vector<Mode>& modes = examiner_.subject().modes;
  for (Finding& finding : findings_) {
    const auto mode = std::ranges::find(modes, finding.evidence.mode.name, &Mode::name);
    if (severity(finding.kind()) > Severity::Low && finding.op() == call.op() &&
        finding.outline.passing.size() < kMostPassing &&
        verdict.was_tried_in(mode - modes.begin()) &&
        retrial_of(verdict, finding.evidence.mismatch) == Retrial::Passes)
      finding.outline.passing.push_back(arguments_text(call));
  }
}

std::optional<NoVerdict> Collector::fold(const Evidence& evidence, bool tampered) {
  Finding* known = finding_for(evidence);
  if (known != nullptr && outweighs(known->evidence, evidence)) return std::nullopt;
  keep_if_least_odd(evidence, known, tampered);
  if (evidence.mismatch.kind == Kind::Crash) {
    add_crash(evidence, tampered, known);
    return std::nullopt;
  }
  if (known == nullptr && examiner_.compiles()) {
    examiner_.terms.is_alone = true;
    const bool shows = examiner_.reproduce(evidence.call, evidence).has_value();
    examiner_.terms.is_alone = false;
    if (!shows && is_out_of_time()) return NoVerdict{Gap::OutOfTime, evidence.mismatch.message};
    if (!shows) return NoVerdict{Gap::OnlyInSharedCode, evidence.mismatch.message};
  }
  if (known == nullptr && keep_ == Keep::Smallest && evidence.call.schema->program) {
    if (const auto cause = cause_upstream(examiner_, evidence)) return add(*cause, tampered);
  }
  const bool is_first_sound_case = known != nullptr && known->only_when_tampered && !tampered &&
                                   is_internal(*evidence.call.schema) &&
                                   severity(evidence.mismatch.kind) > Severity::Low;
  const bool can_afford_more = !examiner_.compiles() && !evidence.call.schema->program;
  if (known == nullptr ||
      (can_afford_more && (is_first_sound_case || may_hide_another_cause(*known, evidence) ||
                           deserves_another_start(*known)))) {
    const Deadline end = deadlines_.cutoff(0.5);
    Finding finding = investigate(evidence, tampered);
    // A shrink that was cut short leaves needs that are none, which would pass for another cause.
    if (known == nullptr || !must_stop(end)) {
      before_shrinking_.try_emplace(finding.id(), evidence);
      merge_finding(findings_, std::move(finding));
      return std::nullopt;
    }
  }
  ++known->count;
  known->only_when_tampered &= tampered;
  return std::nullopt;
}

void Collector::keep_if_least_odd(const Evidence& evidence, const Finding* known, bool tampered) {
  if (severity(evidence.mismatch.kind) == Severity::Low || !evidence.doubt.empty() ||
      evidence.call.schema->program)
    return;
  // Nothing has checked that the arguments of such a call suit each other.
  constexpr int kIfUnchecked = 50;
  const int oddness = oddities_of(evidence).weight +
                      (tampered && is_internal(*evidence.call.schema) ? kIfUnchecked : 0) +
                      (!has_example_ && is_guesswork(evidence) ? kIfUnchecked : 0);
  const std::string cause = known != nullptr ? known->cause() : std::to_string(least_odd_.size());
  const auto kept = least_odd_.find(cause);
  if (kept != least_odd_.end() && kept->second.first <= oddness) return;
  Evidence& stored =
      least_odd_.insert_or_assign(cause, std::pair(oddness, evidence)).first->second.second;
  stored.subject.past = stored.reference.past = nullptr;
}

void Collector::diagnose_findings() {
  for (Finding& finding : findings_) {
    const std::pair<int, Evidence>* seen = nullptr;
    for (const auto& [cause, one] : least_odd_) {
      if (explains(finding, one.second) && !outweighs(finding.evidence, one.second) &&
          (seen == nullptr || one.first < seen->first))
        seen = &one;
    }
    const bool may_be_less_odd =
        seen != nullptr && finding.diagnosis &&
        (seen->first < finding.diagnosis->oddness || !finding.garbage.empty());
    if (finding.diagnosis && !may_be_less_odd) continue;
    diagnose(examiner_, finding, seen != nullptr ? &seen->second : nullptr);
  }
  least_odd_.clear();
}

void Collector::doubt_guesses(const OpSummary& summary) {
  for (Finding& finding : findings_) {
    if (finding.garbage == kOnlyOnGuesses) finding.garbage.clear();
    if (finding.garbage.empty() && !has_example_ && !is_the_rule(finding, summary) &&
        is_guesswork(finding.ordinary()))
      finding.garbage = kOnlyOnGuesses;
  }
}

bool Collector::may_hide_another_cause(const Finding& finding, const Evidence& evidence) {
  const Traits needed = needed_arguments(finding);
  auto& [probes, shrinks] = tries_with_arguments_[finding.cause()];
  if (severity(finding.kind()) != Severity::High || shrinks == kMostTriesWithArguments ||
      probes == kMostProbesOfArguments || arguments_among(traits_of(evidence.call)) == needed)
    return false;
  ++probes;
  Call plain = evidence.call;
  for (std::size_t i = 0; i < plain.arguments.size(); ++i) {
    const Parameter& parameter = plain.schema->arguments[i];
    if ((parameter.default_value || parameter.type.optional) &&
        !needed.contains("arg:" + parameter.name))
      plain.arguments[i] = parameter.default_value.value_or(None{});
  }
  if (repeats_are_sound(plain) && examiner_.reproduce(plain, evidence)) return false;
  ++shrinks;
  return true;
}

int Collector::serious_causes(std::int64_t most_cases) const {
  return static_cast<int>(std::ranges::count_if(findings_, [&](const Finding& one) {
    return severity(one.kind()) > Severity::Low && one.count <= most_cases &&
           one.evidence.doubt.empty() && (has_example_ || !is_guesswork(one.evidence));
  }));
}

void Collector::add_death_aside(const Evidence& evidence) {
  if (finding_for(evidence) == nullptr) add_crash(evidence, /*tampered=*/true, nullptr);
}

/// A death is often the doing of an earlier call, so it is confirmed before any work goes into it.
void Collector::add_crash(const Evidence& evidence, bool tampered, Finding* known) {
  if (known == nullptr && evidence.is_hang()) return add_hang(evidence, tampered);
  // Each try costs a process, and such a death will be of low severity whatever they tell.
  const bool is_minor = !has_example_ && is_guesswork(evidence);
  // A death that its call alone brings about says more than those before it that needed luck.
  const bool may_say_more = known == nullptr || (needs_more_than_its_call(known->evidence) &&
                                                 !evidence.is_hang() && !is_minor);
  if (may_say_more && shows_every_time(examiner_, evidence) &&
      (known == nullptr || shows_every_time(examiner_, evidence))) {
    Finding finding = is_minor ? as_found(evidence, tampered) : investigate(evidence, tampered);
    if (finding.evidence.call != evidence.call && !shows_every_time(examiner_, finding.evidence))
      finding.evidence = evidence;
    merge_finding(findings_, std::move(finding));
  } else if (known == nullptr) {
    merge_finding(findings_, is_minor ? as_found(as_intermittent(examiner_, evidence), tampered)
                                      : explain(evidence, tampered));
  } else {
    ++known->count;
    known->only_when_tampered &= tampered;
  }
}

void Collector::add_hang(const Evidence& evidence, bool tampered) {
  examiner_.terms.patience = kPatienceAfterAHang;
  Finding finding = investigate(evidence, tampered);
  examiner_.terms.patience = 1;
  examiner_.restart();
  const bool was_shrunk = finding.evidence.call != evidence.call;
  std::optional<Evidence> shown = examiner_.reproduce(finding.evidence.call, evidence);
  if (!shown && was_shrunk) shown = examiner_.reproduce(evidence.call, evidence);
  examiner_.terms.patience = kPatienceAfterAHang;
  merge_finding(findings_, shown ? as_found(*shown, tampered) : explain(evidence, tampered));
}

Finding Collector::as_found(const Evidence& evidence, bool tampered) const {
  return {.pair = examiner_.pair(),
          .evidence = evidence,
          .needs = needs_of(evidence),
          .only_when_tampered = tampered};
}

Finding Collector::investigate(const Evidence& evidence, bool tampered) {
  const Severity weight = severity(evidence.mismatch.kind);
  if (keep_ == Keep::AsGiven && weight != Severity::High) return as_found(evidence, tampered);
  Deadline end = deadlines_.cutoff(0.5);
  // A minor finding must leave most of the turn to the search for worse.
  if (weight == Severity::Low && deadlines_.turn)
    end = Clock::now() + (*deadlines_.turn - Clock::now()) / 3;
  const bool keeps_sense = !tampered && is_internal(*evidence.call.schema);
  const auto [smallest, passing] = smallest_showing(examiner_, evidence, keeps_sense, end);
  Finding finding = as_found(smallest, tampered);
  for (const Call& call : passing) finding.outline.passing.push_back(arguments_text(call));
  if (keep_ == Keep::AsGiven && smallest.call.op() != evidence.call.op())
    return as_found(evidence, tampered);
  if (keep_ == Keep::AsGiven) finding.evidence = evidence;
  return finding;
}

Finding Collector::explain(const Evidence& evidence, bool tampered) {
  const std::optional<Evidence> after_others = with_earlier_calls(examiner_, evidence);
  if (after_others) {
    Finding finding = investigate(*after_others, tampered);
    if (!shows_every_time(examiner_, finding.evidence)) finding.evidence = *after_others;
    return finding;
  }
  // With no time to try, it stands as it was seen.
  return as_found(is_out_of_time() ? evidence : as_intermittent(examiner_, evidence), tampered);
}

bool Collector::confirm(Finding& finding) {
  const Evidence& evidence = finding.evidence;
  if (finding.kind() == Kind::Crash || evidence.intermittent) return true;
  // Memory that a kernel leaves unwritten may hold the same values for a good while.
  const bool is_about_values = finding.kind() == Kind::Value && examiner_.subject().keeps_state;
  const bool shows = is_about_values || examiner_.compiles()
                         ? shows_every_time(examiner_, evidence)
                         : examiner_.reproduce(evidence.call, evidence).has_value();
  if (!shows) return is_out_of_time();
  finding.modes.clear();
  const std::vector<Mode>& modes = examiner_.subject().modes;
  if (modes.size() == 1 || (examiner_.compiles() && severity(finding.kind()) == Severity::Low))
    return true;
  for (const Mode& mode : modes) {
    Evidence there = evidence;
    there.mode = mode;
    if (mode.name == evidence.mode.name || examiner_.reproduce(evidence.call, there))
      finding.modes.push_back(mode.name);
  }
  return true;
}

std::vector<Finding> Collector::confirmed(OpSummary& summary) {
  // One restart serves all of a task's findings: a new process is slow for a good while, as it
  // copies the pages that it touches.
  const auto is_minor = [](const Finding& one) { return severity(one.kind()) == Severity::Low; };
  if (std::ranges::all_of(findings_, is_minor)) {
    examiner_.restart_sides_with_data();
  } else {
    examiner_.restart();
  }
  std::vector<Finding> unrepeated;
  for (auto finding = findings_.begin(); finding != findings_.end();) {
    const auto earlier = confirmed_.find(finding->id());
    const bool was_confirmed =
        earlier != confirmed_.end() && earlier->second == finding->evidence.call;
    if (was_confirmed || confirm(*finding)) {
      ++finding;
    } else {
      unrepeated.push_back(std::move(*finding));
      finding = findings_.erase(finding);
    }
  }
  for (const Finding& lost : unrepeated) {
    const auto first = before_shrinking_.find(lost.id());
    const Evidence& seen = first == before_shrinking_.end() ? lost.evidence : first->second;
    Finding finding = shows_every_time(examiner_, seen) ? as_found(seen, lost.only_when_tampered)
                                                        : explain(seen, lost.only_when_tampered);
    finding.count = lost.count;
    merge_finding(findings_, std::move(finding));
  }
  for (Finding& finding : findings_) {
    Evidence& evidence = finding.evidence;
    const auto [before, is_first] = confirmed_.try_emplace(finding.id(), evidence.call);
    if (is_first || std::exchange(before->second, evidence.call) != evidence.call)
      evidence.since = settled_since(examiner_, evidence);
    evidence.subject.past = evidence.reference.past = nullptr;
    evidence.has_backward = examiner_.runs_backward(evidence.call);
    if (!evidence.intermittent) continue;
    evidence.intermittent->cases = std::max(evidence.intermittent->cases, summary.cases);
    summary.unconfirmed += finding.count;
  }
  diagnose_findings();
  doubt_guesses(summary);
  return findings_;
}

}  // namespace conform
