// What the kernels say of whether a call is one that their operator is meant to take.

#include <algorithm>
#include <cmath>

#include "core/roundings.h"
#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/run/examiner.h"
#include "harness/run/truth.h"

namespace conform {
namespace {

/// Eager rounds some operators' scalars to the result's dtype and not others', by no rule.
bool may_be_a_scalars_rounding(const Evidence& evidence) {
  const Call& call = evidence.call;
  const TensorResult* result = inexact_result(evidence.reference, evidence.mismatch.place);
  if (evidence.mismatch.kind != Kind::Value || !call.schema->has_tag("pointwise") ||
      result == nullptr)
    return false;
  const auto is_rounded = [&](const Value& value) {
    const double number = value.is<Scalar>() ? value.as<Scalar>().to_double() : 0;
    return std::isfinite(number) && round_to(result->dtype, number) != number;
  };
  if (std::ranges::none_of(call.arguments, is_rounded)) return false;
  if (differs_in_last_digits(evidence)) return true;
  // At a step, as of a remainder, that rounding makes all the difference.
  Evidence unrounded = evidence;
  unrounded.reference = run_oracle(with_dtype_replaced(call, result->dtype, DType::Float64));
  return differs_in_last_digits(unrounded);
}

std::string oracles_doubt(const Evidence& evidence) {
  const Call& call = evidence.call;
  if (const Outcome outcome = run_oracle(call); outcome.status == Status::Rejected)
    return "the oracle refuses this call: " + outcome.message;
  // Eager returns before its checks if there is nothing to compute.
  if (evidence.mismatch.kind != Kind::RejectsValid || !has_empty_tensor(call)) return {};
  const Outcome filled = run_oracle(with_size_replaced(call, 0, 1, Follow::Extents));
  if (!filled.refused()) return {};
  return "eager takes this call only because it is empty. With elements: " + filled.message;
}

}  // namespace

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
  if (is_foreign_runtime() && !reference().gives_bounds && may_be_a_scalars_rounding(evidence))
    return std::string(kScalarsRounding);
  if (severity(kind) == Severity::Low || terms.is_given) return {};
  if (kind == Kind::Crash && (evidence.subject.refused() || evidence.reference.refused()))
    return "the other side refuses this call";
  if (!evidence.subject.doubt.empty()) return evidence.subject.doubt;
  // Eager takes some invalid calls, and then reads and writes wherever they point.
  const bool is_of_data = kind == Kind::Value || evidence.reference.status == Status::Crashed;
  const bool is_against_eager = !reference().gives_bounds && !reference().has_own_device();
  if (is_against_eager && (is_of_data || is_foreign_runtime())) {
    if (std::string doubt = oracles_doubt(evidence); !doubt.empty()) return doubt;
  }
  if (evidence.subject.returned()) return {};
  const std::optional<Outcome> refusal = refusal_of_fake_kernel(evidence.call);
  if (!refusal || (kind != Kind::Crash && !refusal->is_deliberate)) return {};
  return "the fake kernel's own check refuses this call: " + refusal->message;
}

std::string Examiner::doubt_about_a_rounding(const Evidence& worst) const {
  constexpr double kRoundings = 4;
  const TensorResult* result = inexact_result(worst.subject, worst.mismatch.place);
  if (!is_foreign_runtime() || reference().gives_bounds || result == nullptr ||
      (result->dtype != DType::Float16 && result->dtype != DType::BFloat16) ||
      relative_error(worst) > kRoundings * float_format(result->dtype).unit_roundoff())
    return {};
  return std::string(kStepsInHalfPrecision);
}

}  // namespace conform
