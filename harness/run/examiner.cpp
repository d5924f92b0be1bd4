#include "harness/run/examiner.h"

#include <algorithm>
#include <utility>

#include "harness/compare/symptom.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/run/other_sizes.h"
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
    return (reference.status == Status::Crashed) == (wanted.place.culprit == Side::Reference);
  }
  return reference.returned() || wanted.place.culprit.has_value();
}

Call with_plain_layouts(Call call) {
  for (const auto& slot : call.tensors()) *slot.spec = with_plain_layout(*slot.spec);
  return call;
}

}  // namespace

std::vector<Begun> Examiner::begin(std::span<const Call* const> calls, bool thriftily) {
  std::vector<Begun> begun;
  std::vector<std::size_t> places;
  std::vector<const Call*> for_subject;
  for (Outcome& reference : ask_many(Side::Reference, calls)) {
    const Call& call = *calls[begun.size()];
    const Effort effort = thriftily ? thrift_.effort_for(call, reference) : Effort::EveryMode;
    if (effort != Effort::Nothing && (reference.returned() || reference.refused())) {
      places.push_back(begun.size());
      for_subject.push_back(&call);
    }
    begun.push_back({std::move(reference), effort});
  }
  if (!subject().runs_ahead || for_subject.empty()) return begun;
  std::vector<Outcome> outcomes = ask_many(Side::Subject, for_subject);
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    begun[places[i]].subject = std::move(outcomes[i]);
  return begun;
}

Verdict Examiner::examine(const Call& call) { return examine(call, /*thriftily=*/false); }

Verdict Examiner::examine_thriftily(const Call& call) { return examine(call, /*thriftily=*/true); }

Verdict Examiner::examine(const Call& call, bool thriftily) {
  if (!has_storage()) {
    if (const Call plain = with_plain_layouts(call); plain != call)
      return examine(plain, thriftily);
  }
  Begun begun{ask_reference(call)};
  if (thriftily) begun.effort = thrift_.effort_for(call, begun.reference);
  return finish(call, std::move(begun));
}

Verdict Examiner::finish(const Call& call, Begun begun) {
  Verdict verdict{std::move(begun.reference)};
  verdict.trail = std::move(verdict.reference.trail);
  const Status status = verdict.reference.status;
  if (status == Status::Declined) verdict.declined = verdict.reference.message;
  if (begun.effort == Effort::Nothing) verdict.declined = "the subject was spared a common refusal";
  if (verdict.declined || status == Status::Missing) return verdict;
  // Compiled code checks few of its inputs, so to accept an invalid call is no fault of its.
  if (subject().compiles && verdict.reference.refused()) return verdict;
  std::span<const Mode> modes = subject().modes;
  if (begun.effort == Effort::FirstMode) modes = modes.first(1);
  if (begun.subject) {
    verdict.subject = *std::move(begun.subject);
    judge(call, modes[0], {}, verdict);
    modes = modes.subspan(1);
  }
  for (const Mode& mode : modes) examine_in_mode(call, mode, true, verdict);
  return verdict;
}

std::optional<Evidence> Examiner::reproduce(const Call& call, const Evidence& earlier) {
  Verdict verdict{ask_reference(call)};
  if (!could_show(earlier.mismatch, call, verdict.reference)) return std::nullopt;
  examine_in_mode(call, earlier.mode, is_about_other_sizes(earlier.mismatch.kind), verdict);
  for (Evidence& evidence : verdict.evidence) {
    if (same_symptom(evidence.mismatch, earlier.mismatch) && evidence.call == call) {
      return std::move(evidence);
    }
  }
  return std::nullopt;
}

void Examiner::examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes,
                               Verdict& verdict) {
  const bool resizes =
      mode.symbolic && at_other_sizes && verdict.reference.returned() && is_all_on_cpu(call);
  const std::vector<Call> resized = resizes ? resized_variants(call) : std::vector<Call>{};
  verdict.subject = ask_subject(call, mode, resized);
  judge(call, mode, resized, verdict);
}

void Examiner::judge(const Call& call, const Mode& mode, std::span<const Call> resized,
                     Verdict& verdict) {
  const Outcome& reference = verdict.reference;
  const Outcome& subject = verdict.subject;
  verdict.trail.add(std::exchange(verdict.subject.trail, {}));
  verdict.compared |= subject.returned() && reference.returned();
  verdict.subject_refused |= subject.refused();
  if (subject.status == Status::Declined) verdict.declined = subject.message;

  const Aspects compared = aspects(call);
  // It may fail only because this machine lacks the device.
  if (compared == Aspects::OnlyDevices && reference.returned() && !subject.returned())
    verdict.declined = subject.message;
  const auto truth =
      subject.returned() && reference.returned() ? third_opinion(call) : std::nullopt;
  const std::vector<Mismatch> mismatches =
      compare(call, subject, reference, compared, truth ? &*truth : nullptr);
  for (const Mismatch& mismatch : mismatches) {
    if (is_refused_for_its_data(call, mismatch)) {
      verdict.declined = "the reference refuses the data, which the subject does not have";
    } else {
      add_if_new(verdict.evidence, {call, mode, mismatch, subject, reference, std::nullopt,
                                    compared == Aspects::OnlyDevices});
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
    const std::vector<Outcome> outcomes = ask_many(Side::Reference, left);
    const auto differs = [&](const Outcome& one) { return !could_show(mismatch, call, one); };
    if (std::ranges::any_of(outcomes, differs)) return true;
    left.erase(left.begin(), left.begin() + std::ssize(outcomes));
  }
  return false;
}

}  // namespace conform
