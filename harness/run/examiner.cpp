#include "harness/run/examiner.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "core/case_file.h"
#include "core/catalog.h"
#include "core/text.h"
#include "harness/compare/device_rule.h"
#include "harness/compare/symptom.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/run/variants.h"
#include "oracle/oracle.h"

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

std::vector<Dims> result_sizes(const Outcome& outcome) {
  std::vector<Dims> sizes;
  for (const Result& result : outcome.results) {
    if (const auto* tensor = std::get_if<TensorResult>(&result)) sizes.push_back(tensor->sizes);
  }
  return sizes;
}

Call with_plain_layouts(Call call) {
  for (const auto& slot : call.tensors()) *slot.spec = with_plain_layout(*slot.spec);
  return call;
}

std::uint64_t hash_without_data(Call call) {
  for (const auto& slot : call.tensors()) slot.spec->data = TensorSpec::Seed{};
  return stable_hash(to_text(case_file_of(call)));
}

}  // namespace

Examiner::Examiner(Implementation& subject, Implementation& reference)
    : subject_(subject),
      reference_(reference),
      thrift_(subject.capabilities(), reference.capabilities()) {
  const auto lacks_bounds = [](const Capabilities& side) {
    return side.holds_data && !side.gives_bounds;
  };
  if (lacks_bounds(subject.capabilities()) && lacks_bounds(reference.capabilities())) {
    oracle_ = make_oracle();
  }
}

void Examiner::restart() {
  subject_.restart();
  reference_.restart();
  compiled_.clear();
}

void Examiner::restart_sides_with_data() {
  if (subject().holds_data) subject_.restart();
  if (reference().holds_data) reference_.restart();
  compiled_.clear();
}

bool Examiner::would_compile(const Call& call) const {
  return compiles() && !compiled_.contains(hash_without_data(call));
}

std::optional<Outcome> Examiner::third_opinion(const Call& call) {
  if (!oracle_ || !oracle_->covers(*call.schema)) return std::nullopt;
  Outcome outcome = run(*oracle_, on_device(call, {}), {});
  return outcome.returned() ? std::optional(std::move(outcome)) : std::nullopt;
}

Aspects Examiner::aspects(const Call& call) const {
  if (!has_storage()) return Aspects::NoStorage;
  if (subject().devices == Devices::Own || reference().devices == Devices::Own) {
    return Aspects::NoDevices;
  }
  const bool one_is_bound_to_cpu = subject().devices != reference().devices;
  return one_is_bound_to_cpu && !is_all_on_cpu(call) ? Aspects::OnlyDevices : Aspects::All;
}

std::optional<std::string> Examiner::too_large_for(const Implementation& side,
                                                   const Call& call) const {
  const std::int64_t most = side.capabilities().most_elements;
  if (!side.capabilities().holds_data || largest_tensor(call) <= most) return std::nullopt;
  return fmt::format("{} takes no tensor of more than {} elements", side.name(), most);
}

std::optional<Call> Examiner::moved_for(const Implementation& side, const Call& call) const {
  if (is_all_on_cpu(call)) return std::nullopt;
  const Aspects compared = aspects(call);
  const bool keeps_labels = side.capabilities().devices == Devices::Labels &&
                            (compared == Aspects::All || compared == Aspects::OnlyDevices);
  return keeps_labels ? std::nullopt : std::optional(on_device(call, {}));
}

bool Examiner::wants_values(const Call& call) const {
  return subject().holds_data && reference().holds_data && aspects(call) != Aspects::OnlyDevices &&
         has_defined_values(*call.schema);
}

Outcome Examiner::run(Implementation& side, const Call& call, const Mode& mode,
                      std::span<const Call> resized) {
  if (const auto reason = too_large_for(side, call))
    return Outcome::failure(Status::Declined, *reason);
  if (side.capabilities().compiles) compiled_.insert(hash_without_data(call));
  const std::optional<Call> moved = moved_for(side, call);
  if (!moved) return side.run({call, mode, wants_values(call), resized, patience_});
  Outcome outcome = side.run({*moved, mode, wants_values(call), {}, patience_});
  return aspects(call) == Aspects::OnlyDevices ? with_devices_by_rule(call, std::move(outcome))
                                               : outcome;
}

bool Examiner::runs_ahead() const {
  return (subject().runs_ahead || reference().runs_ahead) && has_storage() && !compiles();
}

std::vector<Outcome> Examiner::run_many(Implementation& side, std::span<const Call* const> calls) {
  const Mode& mode = side.capabilities().modes[0];
  std::deque<Call> moved;
  std::vector<Request> requests;
  for (const Call* call : calls) {
    if (too_large_for(side, *call)) break;
    auto other = moved_for(side, *call);
    const Call& given = other ? moved.emplace_back(*std::move(other)) : *call;
    requests.push_back({given, mode, wants_values(*call), {}, patience_});
  }
  if (requests.size() < 2 || compiles()) return {run(side, *calls[0], mode)};
  std::vector<Outcome> outcomes = side.run_many(requests);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (&requests[i].call != calls[i] && aspects(*calls[i]) == Aspects::OnlyDevices)
      outcomes[i] = with_devices_by_rule(*calls[i], std::move(outcomes[i]));
  }
  return outcomes;
}

std::vector<Begun> Examiner::begin(std::span<const Call* const> calls, bool thriftily) {
  std::vector<Begun> begun;
  std::vector<std::size_t> places;
  std::vector<const Call*> for_subject;
  for (Outcome& reference : run_many(reference_, calls)) {
    const Call& call = *calls[begun.size()];
    const Effort effort = thriftily ? thrift_.effort_for(call, reference) : Effort::EveryMode;
    if (effort != Effort::Nothing && (reference.returned() || reference.refused())) {
      places.push_back(begun.size());
      for_subject.push_back(&call);
    }
    begun.push_back({std::move(reference), effort});
  }
  if (!subject().runs_ahead || for_subject.empty()) return begun;
  std::vector<Outcome> outcomes = run_many(subject_, for_subject);
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    begun[places[i]].subject = std::move(outcomes[i]);
  return begun;
}

Outcome Examiner::ask_reference(const Call& call) {
  return run(reference_, call, reference().modes[0]);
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
  verdict.subject = run(subject_, call, mode, resized);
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
    const Outcome& claim = subject.at_other_sizes[i];
    auto evidence = claim.status == Status::Declined ? check_pins(base, resized[i])
                                                     : check_expressions(base, resized[i], claim);
    if (evidence) add_if_new(verdict.evidence, *std::move(evidence));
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
    const std::vector<Outcome> outcomes = run_many(reference_, left);
    const auto differs = [&](const Outcome& one) { return !could_show(mismatch, call, one); };
    if (std::ranges::any_of(outcomes, differs)) return true;
    left.erase(left.begin(), left.begin() + std::ssize(outcomes));
  }
  return false;
}

std::optional<Evidence> Examiner::check_expressions(const Evidence& base, const Call& resized,
                                                    const Outcome& claim) {
  const Outcome truth = ask_reference(resized);
  if (!truth.returned()) return std::nullopt;
  const std::vector<Mismatch> wrong = compare(resized, claim, truth, aspects(resized));
  if (wrong.empty()) return std::nullopt;
  // If the subject errs there when asked directly, its expressions are not what is at fault.
  const Outcome direct = run(subject_, resized, base.mode);
  if (const auto plain = compare(resized, direct, truth, aspects(resized)); !plain.empty()) {
    return Evidence{resized, base.mode, plain[0], direct, truth};
  }
  const Mismatch mismatch{Kind::Symbolic, wrong[0].symptom,
                          "at other sizes that the guards admit, " + wrong[0].message,
                          wrong[0].place};
  Evidence evidence{base.call, base.mode, mismatch, claim, truth, resized};
  evidence.subject.expressions = base.subject.expressions;
  return evidence;
}

std::optional<Evidence> Examiner::check_pins(const Evidence& base, const Call& resized) {
  std::vector<std::string> moved = base.subject.pinned;
  std::erase_if(moved, [&](const std::string& name) {
    return integer_named(base.call, name) == integer_named(resized, name);
  });
  if (moved.empty()) return std::nullopt;
  // A pin is needed where it decides the count or rank of results, or whether the call is valid.
  const Outcome truth = ask_reference(resized);
  const std::vector<Dims> before = result_sizes(base.reference);
  const std::vector<Dims> after = result_sizes(truth);
  if (!truth.returned() || !std::ranges::equal(before, after, {}, &Dims::size, &Dims::size)) {
    return std::nullopt;
  }
  // One that comes from a coincidence, such as a size that equals a kernel's, is gone over there.
  const std::vector<std::string> pinned_there = run(subject_, resized, base.mode).pinned;
  for (const std::string& name : moved) {
    const bool is_dimension = contains(name, ".size(");
    if (std::ranges::count(pinned_there, name) == 0 || (!is_dimension && before == after)) continue;
    const Mismatch mismatch{
        Kind::Specializes,
        is_dimension ? "a dimension is pinned" : "a SymInt argument is pinned",
        fmt::format("the subject pins {} to {}, though the call is as valid with {}", name,
                    *integer_named(base.call, name), *integer_named(resized, name)),
        {.argument = name}};
    return Evidence{base.call, base.mode, mismatch, base.subject, truth, resized};
  }
  return std::nullopt;
}

}  // namespace conform
