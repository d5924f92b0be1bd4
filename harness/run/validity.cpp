// What the kernels say of whether a call is one that their operator is meant to take.

#include "harness/run/examiner.h"
#include "harness/run/truth.h"

namespace conform {

std::optional<Outcome> Examiner::refusal_of_fake_kernel(const Call& call) {
  if (!call.schema->is_custom()) return std::nullopt;
  const Side side = subject().answers_questions ? Side::Subject : Side::Reference;
  const Json answer = inquire(side, call, {}, {{"refusal", true}});
  return answer.is_null() ? std::nullopt : std::optional(outcome_from_json(answer));
}

Outcome Examiner::ask_validity(const Call& call) {
  std::optional<Outcome> refusal = refusal_of_fake_kernel(call);
  return refusal ? *std::move(refusal) : ask_reference(call);
}

std::string Examiner::constants_in_source(const Call& call) {
  const Json answer = inquire(Side::Reference, call, {}, {{"constants", true}});
  return answer.is_string() ? answer.get<std::string>() : "";
}

std::string Examiner::doubt_about(const Evidence& evidence) {
  const Kind kind = evidence.mismatch.kind;
  if (severity(kind) == Severity::Low || terms.is_given) return {};
  if (kind == Kind::Crash && (evidence.subject.refused() || evidence.reference.refused()))
    return "the other side refuses this call";
  if (!evidence.subject.doubt.empty()) return evidence.subject.doubt;
  // Eager takes some invalid calls, and then reads and writes wherever they point.
  const bool is_of_data = kind == Kind::Value || evidence.reference.status == Status::Crashed;
  if (is_of_data && !reference().has_own_device()) {
    if (const auto reason = oracles_refusal(evidence.call))
      return "the oracle refuses this call: " + *reason;
  }
  if (evidence.subject.returned()) return {};
  const std::optional<Outcome> refusal = refusal_of_fake_kernel(evidence.call);
  if (!refusal || (kind != Kind::Crash && !refusal->is_deliberate)) return {};
  return "the fake kernel's own check refuses this call: " + refusal->message;
}

}  // namespace conform
