#include "harness/run/examiner.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/passed_call.h"
#include "core/program.h"
#include "harness/compare/symptom.h"
#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/run/other_sizes.h"
#include "harness/run/truth.h"
#include "harness/run/variants.h"

namespace conform {
namespace {

bool same_symptom(const Mismatch& a, const Mismatch& b) {
  return a.kind == b.kind && a.symptom == b.symptom;
}

void add_if_new(std::vector<Evidence>& all, Evidence evidence) {
  const auto is_alike = [&](const Evidence& one) {
    return same_symptom(one.mismatch, evidence.mismatch);
  };
  if (std::ranges::none_of(all, is_alike)) all.push_back(std::move(evidence));
}

bool is_about_other_sizes(Kind kind) { return kind == Kind::Symbolic || kind == Kind::Specializes; }

/// Whether the reference's outcome leaves room for such a mismatch, whatever the subject does.
bool could_show(const Mismatch& wanted, const Call& call, const Outcome& reference) {
  if (wanted.kind == Kind::AcceptsInvalid) {
    return reference.status == Status::Rejected &&
           error_symptom(reference.message, *call.schema) == wanted.symptom;
  }
  if (wanted.kind == Kind::Unimplemented) return reference.status == Status::Unimplemented;
  if (wanted.kind == Kind::Crash) {
    return reference.status == Status::Crashed || wanted.place.culprit == Side::Subject;
  }
  return reference.returned() || wanted.place.culprit.has_value();
}

NoVerdict why_declined(const Outcome& outcome) {
  return {outcome.gap.value_or(Gap::Unsupported), outcome.message};
}

}  // namespace

bool is_compiled_in(const Mode& mode, const Call& call) {
  constexpr int kPoorlyMixedBits = 20;
  // On static sizes, a size that is used as a number is a constant like any other.
  if (call.schema->program &&
      std::ranges::count(call.schema->program->calls, "aten::sym_size.int", &Call::op) > 0)
    return true;
  return (hash_without_sizes(call) >> kPoorlyMixedBits) % mode.period == 0;
}

OpenCase Examiner::opened(const Call& call, Outcome reference, bool thriftily) {
  OpenCase open{std::move(reference)};
  const Status status = open.reference.status;
  if (status == Status::Declined || status == Status::Missing || open.reference.is_ruled_out)
    return open;
  // An export checks few of its inputs, so to accept an invalid call is no fault of its.
  if (subject().compiles && !has_storage() && open.reference.refused()) return open;
  const Effort effort = thriftily ? thrift_.effort_for(call, open.reference) : Effort::EveryMode;
  for (const Mode& mode : subject().modes) {
    if (effort == Effort::Nothing || (effort == Effort::FirstMode && !open.modes.empty())) break;
    if (!thriftily || mode.period == 1) {
      open.modes.push_back({&mode});
    } else if (compiles() ? is_compiled_in(mode, call) : ++cases_for_[&mode] % mode.period == 0) {
      // To compile a call twice would halve the calls that a run can try.
      if (compiles()) open.modes.clear();
      open.modes.push_back({&mode});
    }
  }
  return open;
}

std::vector<OpenCase> Examiner::begin(std::span<const Call* const> calls, bool thriftily) {
  std::vector<OpenCase> cases;
  // A compiler gains too much from a long list to let a death of the reference end it.
  do {
    const auto rest = calls.subspan(cases.size());
    for (Outcome& outcome : ask_many(Side::Reference, rest, reference().modes[0]))
      cases.push_back(opened(*calls[cases.size()], std::move(outcome), thriftily));
  } while (compiles() && cases.size() < calls.size());
  for (const Mode& mode : subject().modes) {
    if (!subject().runs_ahead || mode.symbolic) continue;
    // An invalid call may raise while it runs, and take its whole graph with it.
    ask_ahead(calls, cases, mode,
              [&](const Outcome& one) { return !compiles() || one.returned(); });
    ask_ahead(calls, cases, mode, [&](const Outcome& one) { return compiles() && one.refused(); });
  }
  return cases;
}

void Examiner::ask_ahead(std::span<const Call* const> calls, std::vector<OpenCase>& cases,
                         const Mode& mode, const std::function<bool(const Outcome&)>& is_chosen) {
  std::vector<const Call*> asked;
  std::vector<std::optional<Outcome>*> places;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto due = std::ranges::find(cases[i].modes, &mode, &OpenCase::InMode::mode);
    if (due == cases[i].modes.end() || !is_chosen(cases[i].reference)) continue;
    asked.push_back(calls[i]);
    places.push_back(&due->subject);
  }
  for (std::size_t done = 0; done < asked.size() && (done == 0 || compiles());) {
    for (Outcome& outcome : ask_many(Side::Subject, std::span(asked).subspan(done), mode))
      *places[done++] = std::move(outcome);
  }
}

Verdict Examiner::examine(const Call& call, bool thriftily) {
  if (const std::optional<Call> plain = fitted(call)) return examine(*plain, thriftily);
  return finish(call, opened(call, ask(Side::Reference, call, reference().modes[0]), thriftily));
}

Verdict Examiner::examine_in(const Call& call, const Mode& mode) {
  Verdict verdict{ask(Side::Reference, call, reference().modes[0])};
  examine_in_mode(call, mode, /*at_other_sizes=*/true, verdict);
  return verdict;
}

Verdict Examiner::finish(const Call& call, OpenCase open) {
  Verdict verdict{std::move(open.reference)};
  verdict.trail = std::move(verdict.reference.trail);
  const Outcome& reference = verdict.reference;
  if (reference.status == Status::Declined) {
    verdict.no_verdict = why_declined(reference);
  } else if (reference.status == Status::Missing) {
    verdict.no_verdict = {Gap::NoKernel, reference.message};
  } else if (open.modes.empty() && !reference.is_ruled_out) {
    verdict.no_verdict = {Gap::Spared, ""};
  }
  for (auto& [mode, subject] : open.modes) {
    verdict.modes |= 1U << (mode - this->subject().modes.data()) % 32;
    if (subject) {
      verdict.subject = *std::move(subject);
      judge(call, *mode, {}, verdict);
    } else {
      examine_in_mode(call, *mode, true, verdict);
    }
  }
  for (Evidence& evidence : verdict.evidence) evidence.doubt = doubt_about(evidence);
  if (!reference.refused() && verdict.subject_refused)
    verdict.refusal = refusal_of_fake_kernel(call);
  return verdict;
}

void Examiner::start_after(const std::vector<Call>& earlier, const Mode& mode) {
  restart();
  for (const Call& call : earlier) {
    ask(Side::Reference, call, reference().modes[0]);
    ask(Side::Subject, call, mode);
  }
}

std::optional<Evidence> Examiner::reproduce(const Call& call, const Evidence& wanted,
                                            std::vector<Call>* agreed) {
  // On a call that is simpler for being on the CPU, the sides would be on different devices.
  if (goes_to_cuda() && fitted(call)) return std::nullopt;
  if (!wanted.earlier.empty()) start_after(wanted.earlier, wanted.mode);
  Verdict verdict{ask(Side::Reference, call, reference().modes[0])};
  const bool wants_a_death = wanted.mismatch.kind == Kind::Crash;
  if (!wants_a_death) keep_if_dead(Side::Reference, call, wanted.mode, verdict.reference);
  if (verdict.reference.is_ruled_out || !could_show(wanted.mismatch, call, verdict.reference))
    return std::nullopt;
  examine_in_mode(call, wanted.mode, is_about_other_sizes(wanted.mismatch.kind), verdict);
  if (!wants_a_death) keep_if_dead(Side::Subject, call, wanted.mode, verdict.subject);
  for (Evidence& evidence : verdict.evidence) {
    if (!same_symptom(evidence.mismatch, wanted.mismatch) || evidence.call != call) continue;
    evidence.earlier = wanted.earlier;
    evidence.since = wanted.since;
    evidence.doubt = call == wanted.call ? wanted.doubt : doubt_about(evidence);
    if (!evidence.doubt.empty() && wanted.doubt.empty()) break;
    if (other_build && wanted.is_regression() && since_of(evidence) != Since::Regressed) break;
    return std::move(evidence);
  }
  if (agreed != nullptr && verdict.ending() == Ending::Agreed) agreed->push_back(call);
  return std::nullopt;
}

Retrial Examiner::retry(const Evidence& wanted) {
  if (!wanted.earlier.empty()) start_after(wanted.earlier, wanted.mode);
  const Call call = fitted(wanted.call).value_or(wanted.call);
  Verdict verdict{ask(Side::Reference, call, reference().modes[0])};
  const Status status = verdict.reference.status;
  if (status == Status::Declined || status == Status::Missing) return Retrial::Untold;
  examine_in_mode(call, wanted.mode, is_about_other_sizes(wanted.mismatch.kind), verdict);
  return retrial_of(verdict, wanted.mismatch);
}

std::optional<Since> Examiner::since_of(const Evidence& evidence) const {
  if (!other_build) return std::nullopt;
  const std::optional<Call> call = rebound(evidence.call, other_build->catalog);
  if (!call) return Since::Discovered;
  Evidence there{*call, evidence.mode, evidence.mismatch};
  for (const Call& earlier : evidence.earlier)
    there.earlier.push_back(rebound(earlier, other_build->catalog).value_or(*call));
  Examiner& other = other_build->examiner;
  const Terms own = std::exchange(other.terms, terms);
  const Retrial retrial = other.retry(there);
  other.terms = own;
  if (retrial == Retrial::Untold) return Since::Discovered;
  return retrial == Retrial::Shows ? Since::Existing : Since::Regressed;
}

void Examiner::examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes,
                               Verdict& verdict) {
  const bool resizes =
      mode.symbolic && at_other_sizes && verdict.reference.returned() && is_all_on_cpu(call);
  const std::vector<Call> resized = resizes ? resized_variants(call) : std::vector<Call>{};
  verdict.subject = ask(Side::Subject, call, mode, resized);
  for (Result& result : verdict.subject.results | std::views::take(terms.first_with_values)) {
    if (auto* tensor = std::get_if<TensorResult>(&result)) tensor->elements.reset();
  }
  judge(call, mode, resized, verdict);
}

std::optional<NoVerdict> Examiner::gap_in(const Call& call, const Verdict& verdict) const {
  const Outcome& reference = verdict.reference;
  const Outcome& subject = verdict.subject;
  if (subject.gap == Gap::WorkerError) return why_declined(subject);
  if (!reference.returned()) return std::nullopt;
  if (subject.status == Status::Declined) return why_declined(subject);
  // It may fail only because this machine lacks the device.
  if (!subject.returned()) return NoVerdict{Gap::OtherDevice, subject.message};
  if (subject.gap || reference.gap) return why_declined(subject.gap ? subject : reference);
  return part_left_out(subject, reference, wants_values(call));
}

void Examiner::judge(const Call& call, const Mode& mode, std::span<const Call> resized,
                     Verdict& verdict) {
  const Outcome& reference = verdict.reference;
  const Outcome& subject = verdict.subject;
  verdict.trail.add(std::exchange(verdict.subject.trail, {}));
  verdict.compared |= subject.returned() && reference.returned();
  verdict.subject_refused |= subject.refused();
  verdict.has_no_values =
      this->subject().holds_data && this->reference().holds_data && !wants_values(call);
  if (!verdict.no_verdict) verdict.no_verdict = gap_in(call, verdict);

  const bool moved = aspects(call) == Aspects::OnlyDevices;
  const auto [mismatches, gap] = compare_with_truth(*this, call, subject, reference);
  if (gap) verdict.no_verdict = gap;
  for (const Mismatch& mismatch : mismatches) {
    if (mismatch.kind == Kind::Stride && subject.returned() && !this->subject().keeps_layouts)
      continue;
    // A compiled program may call the very kernel that has killed the reference.
    if (mismatch.kind == Kind::Crash && mismatch.place.culprit == Side::Subject &&
        reference.status == Status::Crashed && this->subject().compiles_graphs())
      continue;
    if (is_refused_for_its_data(call, mismatch)) {
      verdict.no_verdict = {Gap::RefusedData, reference.message};
    } else if (moved && mismatch.place.culprit == Side::Reference) {
      add_if_new(verdict.evidence, {on_device(call, {}), mode, mismatch, subject, reference});
    } else {
      add_if_new(verdict.evidence, {call, mode, mismatch, subject, reference, std::nullopt, moved});
    }
  }
  if (!mismatches.empty() || subject.at_other_sizes.empty()) return;
  const Evidence base{call, mode, {}, subject, reference};
  for (std::size_t i = 0; i < subject.at_other_sizes.size(); ++i) {
    if (auto evidence = check_at_other_sizes(*this, base, resized[i], subject.at_other_sizes[i]))
      add_if_new(verdict.evidence, *std::move(evidence));
  }
}

bool Examiner::is_refused_for_its_data(const Call& call, const Mismatch& mismatch) {
  if (mismatch.kind != Kind::AcceptsInvalid || subject().holds_data || !reference().holds_data) {
    return false;
  }
  const std::vector<Call> variants = data_variants(call);
  std::vector<const Call*> left;
  for (const Call& variant : variants) left.push_back(&variant);
  while (!left.empty()) {
    const std::vector<Outcome> outcomes = ask_many(Side::Reference, left, reference().modes[0]);
    keep_if_dead(Side::Reference, *left[outcomes.size() - 1], subject().modes[0], outcomes.back());
    const auto differs = [&](const Outcome& one) { return !could_show(mismatch, call, one); };
    if (std::ranges::any_of(outcomes, differs)) return true;
    left.erase(left.begin(), left.begin() + std::ssize(outcomes));
  }
  return false;
}

}  // namespace conform
