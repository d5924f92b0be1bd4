#include "harness/triage/garbage.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

bool has_a_descent(const TensorSpec& tensor) {
  return tensor.rank() == 1 && is_integer(tensor.dtype) && can_be_listed(tensor) &&
         !std::ranges::is_sorted(tensor.elements(), {}, &Scalar::to_int);
}

/// Narrower than the role: an `offset` or a `target` may well be real numbers.
bool holds_positions(const Parameter& parameter) {
  return std::ranges::any_of(parameter.words, [](const std::string& word) {
    return word == "offsets" || word == "indices" || word == "lengths";
  });
}

/// The kernel then reads an input whose memory it has freed.
bool resizes_an_input(const Evidence& evidence) {
  const Call& call = evidence.call;
  const std::vector<Result>& results =
      (evidence.reference.returned() ? evidence.reference : evidence.subject).results;
  std::size_t outputs = 0;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!call.schema->arguments[i].is_out() || outputs == results.size()) continue;
    const auto* result = std::get_if<TensorResult>(&results[outputs++]);
    if (result != nullptr && call.arguments[i].is<SameAs>() &&
        call.resolve(call.arguments[i]).as<TensorSpec>().sizes != result->sizes)
      return true;
  }
  return false;
}

}  // namespace

std::string absurd_argument(const Call& call) {
  std::string reason;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (parameter.written && value.is<TensorSpec>() && is_expanded(value.as<TensorSpec>())) {
      reason = fmt::format("'{}' is written, and its elements overlap", parameter.name);
    }
    if (call.schema->has_tag("native") && value.is<TensorSpec>() && holds_positions(parameter) &&
        (is_inexact(value.as<TensorSpec>().dtype) || value.as<TensorSpec>().rank() == 0))
      reason = fmt::format("'{}' is no list of integers", parameter.name);
    if (call.op().starts_with("aten::") && parameter.name == "offsets" && value.is<TensorSpec>() &&
        has_a_descent(value.as<TensorSpec>()))
      reason = "'offsets' is not sorted";
    // -1 often means "work it out".
    const Role role = role_of(parameter);
    if (value.is<Scalar>() && ((role == Role::Extent && value.as<Scalar>().to_int() < -1) ||
                               (role == Role::Window && value.as<Scalar>().to_int() < 0))) {
      reason = fmt::format("'{}' is negative", parameter.name);
    }
    // ATen's modes and reductions are all numbered from 0 to 2.
    if (value.is<Scalar>() && role == Role::Choice && call.op().starts_with("aten::") &&
        (value.as<Scalar>().to_int() < 0 || value.as<Scalar>().to_int() > 2)) {
      reason = fmt::format("'{}' is none of its choices", parameter.name);
    }
  });
  return reason;
}

bool is_guesswork(const Evidence& evidence) {
  const Call& call = evidence.call;
  if (!call.schema->is_custom() || evidence.is_given || evidence.is_regression()) return false;
  // Python cannot die, so such a kernel hands its tensors to one that is compiled.
  if (!is_internal(*call.schema)) {
    return evidence.mismatch.kind == Kind::Crash && has_empty_tensor(call) &&
           call.tensors()[0].spec->numel() > 0;
  }
  bool has_positions = false;
  bool has_a_negative = false;
  std::size_t guesses = 0;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (call.is_default(i) || parameter.type.base == BaseType::Bool) continue;
    for_each_item(call.arguments[i], [&](const Value& item) {
      guesses += item.is<TensorSpec>() || item.is<Scalar>() ? 1 : 0;
      has_positions |= item.is<TensorSpec>() && positions_in(parameter) != Positions::None;
      has_a_negative |= item.is<Scalar>() && parameter.type.is_integer() &&
                        role_of(parameter) != Role::Dimension && item.as<Scalar>().to_int() < 0;
    });
  }
  switch (evidence.mismatch.kind) {
    case Kind::Mutation:
      return has_positions;
    case Kind::Crash:
    case Kind::RejectsValid:
      return guesses > 1 || has_empty_tensor(call);
    case Kind::Size:
    case Kind::Symbolic:
    case Kind::DType:
    case Kind::Stride:
    case Kind::Value:
      return has_positions || has_a_negative || (guesses > 1 && has_empty_tensor(call));
    default:
      return false;
  }
}

std::string garbage_reason(const Evidence& evidence, bool only_when_tampered) {
  const Kind kind = evidence.mismatch.kind;
  if (!evidence.doubt.empty()) return evidence.doubt;
  if (severity(kind) == Severity::Low || kind == Kind::Missing) return {};
  if (evidence.moved && kind == Kind::Device)
    return "no kernel ran on that device: only the usual rule says where the result belongs";
  if (evidence.is_given && evidence.call.schema->is_custom()) return {};
  if (std::string reason = absurd_argument(evidence.call); !reason.empty()) return reason;
  if (resizes_an_input(evidence)) return "an `out` tensor is an input too, and must be resized";
  if (evidence.is_given) return {};
  if (evidence.call.schema->is_custom()) {
    // That both of its kernels return says more than any guess at its wrapper.
    const bool has_returned = kind != Kind::Crash && kind != Kind::RejectsValid;
    if (is_internal(*evidence.call.schema) && contains(evidence.call.op(), "backward") &&
        has_empty_tensor(evidence.call))
      return "a backward kernel in C++, and seen only with empty tensors, for which it skips its "
             "checks";
    if (has_returned || !only_when_tampered || !is_internal(*evidence.call.schema)) return {};
    return "a kernel in C++, and seen only with arguments that were guessed or changed one at a "
           "time: its callers may never pass such";
  }
  if (kind == Kind::Crash && (evidence.subject.returned() || evidence.reference.returned()))
    return {};
  if (only_when_tampered && is_internal(*evidence.call.schema)) {
    return "an internal operator, and seen only with arguments that were changed one at a time or "
           "guessed: its public wrapper may never pass such";
  }
  return {};
}

}  // namespace conform
