#include "harness/run/truth.h"

#include <algorithm>

#include "core/catalog.h"
#include "harness/compare/ties.h"
#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/run/jitter.h"
#include "harness/run/measured_truth.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

/// Each operand in the dtype of the result, if the operator is pointwise and that changes any.
std::optional<Call> with_rounded_operands(Call call, const Outcome& reference) {
  const auto* result =
      reference.results.empty() ? nullptr : std::get_if<TensorResult>(&reference.results[0]);
  if (result == nullptr || !is_floating(result->dtype) || !call.schema->has_tag("pointwise"))
    return std::nullopt;
  const Call given = call;
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (value.is<TensorSpec>() && is_operand(parameter, value.as<TensorSpec>()))
      value = with_dtype(value.as<TensorSpec>(), result->dtype);
  });
  return call == given ? std::nullopt : std::optional(std::move(call));
}

std::optional<Outcome> ask_oracle(const Call& call) {
  Outcome outcome = run_oracle(call);
  return outcome.returned() ? std::optional(std::move(outcome)) : std::nullopt;
}

/// The oracle lets a kernel keep an operand's digits or round them off. A compiler must do as the
/// reference does, at least where that makes more than a rounding of difference.
std::optional<Outcome> oracles_outcome(Pairing& sides, const Call& call, const Outcome& reference) {
  constexpr double kRoundingsAllowed = 4;
  const auto rounded =
      sides.subject().compiles_graphs() ? with_rounded_operands(call, reference) : std::nullopt;
  std::optional<Outcome> truth = rounded ? ask_oracle(*rounded) : std::nullopt;
  if (!truth ||
      !compare(*rounded, sides.ask_reference(*rounded), reference, Aspects::NoStorage).empty())
    return ask_oracle(call);
  auto& result = std::get<TensorResult>(truth->results[0]);
  for (std::size_t i = 0; result.elements && i < result.elements->bounds.size(); ++i) {
    result.elements->bounds[i] += kRoundingsAllowed * float_format(result.dtype).unit_roundoff() *
                                  finite_magnitude(element_at(result, i));
  }
  return truth;
}

/// To be more precise than the reference is no fault.
void excuse_what_is_within_bounds(const Outcome& subject, Outcome& truth) {
  const auto excuse = [](const TensorResult* result, TensorResult* exact) {
    if (!result || !exact || !result->elements || !can_judge(*exact, *result)) return;
    for (std::int64_t i = 0; i < element_count(exact->sizes); ++i) {
      if (is_within_bounds(*result, *exact, i)) exact->elements->bounds[i] = HUGE_VAL;
    }
  };
  for (std::size_t i = 0; i < std::min(subject.results.size(), truth.results.size()); ++i)
    excuse(std::get_if<TensorResult>(&subject.results[i]),
           std::get_if<TensorResult>(&truth.results[i]));
  for (ArgumentAfter& exact : truth.arguments_after) {
    const auto own = std::ranges::find(subject.arguments_after, exact.name, &ArgumentAfter::name);
    if (own != subject.arguments_after.end()) excuse(&own->tensor, &exact.tensor);
  }
}

/// The oracle's results where it has them. It has no gradients.
Outcome with_bounds_from(const Outcome& oracles, Outcome measured) {
  for (std::size_t i = 0; i < std::min(oracles.results.size(), measured.results.size()); ++i) {
    const auto* exact = std::get_if<TensorResult>(&oracles.results[i]);
    auto* own = std::get_if<TensorResult>(&measured.results[i]);
    if (exact != nullptr && own != nullptr && can_judge(*exact, *own)) *own = *exact;
  }
  return measured;
}

/// Numbers of which a product or two may overflow or underflow.
bool has_extreme_values(const Call& call) {
  bool found = false;
  const auto look_at = [&](const Scalar& value, DType dtype) {
    const double limit =
        std::cbrt(float_format(dtype == DType::Float16 ? DType::Float32 : dtype).max);
    const double size = std::abs(value.to_complex());
    found |= !(size < limit) || (size != 0 && size < 1 / limit);
  };
  for_each_value(call, [&](const Parameter& /*parameter*/, const Value& value) {
    if (value.is<Scalar>()) look_at(value.as<Scalar>(), DType::Float32);
    if (!value.is<TensorSpec>()) return;
    const auto& tensor = value.as<TensorSpec>();
    if (!is_inexact(tensor.dtype) || std::holds_alternative<TensorSpec::Seed>(tensor.data)) return;
    if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data))
      return look_at(fill->value, tensor.dtype);
    for (const Scalar& one : std::get<TensorSpec::Values>(tensor.data)) look_at(one, tensor.dtype);
  });
  return found;
}

const Mismatch* about_an_element(const std::vector<Mismatch>& mismatches) {
  const auto found = std::ranges::find_if(
      mismatches, [](const Mismatch& mismatch) { return mismatch.place.element.has_value(); });
  return found == mismatches.end() ? nullptr : &*found;
}

bool is_the_kernels_own_doing(Pairing& sides, const Call& call, const Mismatch& mismatch,
                              const Outcome& reference) {
  if (!call.schema->is_custom()) return false;
  const std::optional<std::size_t> result = mismatch.place.result;
  // A compiler hands such a kernel its inputs as they are, and passes on what it returns.
  const bool is_passed_on =
      sides.subject().compiles_graphs() && !call.schema->has_tag("composite") &&
      !call.schema->has_tag("decomposed") && !call.op().starts_with("prims::") && result &&
      reference.gradient_at(*result).empty() &&
      std::ranges::none_of(call.schema->arguments, &Parameter::written);
  return is_passed_on || sides.inquire(Side::Reference, call, {}, {{"unsteady", true}}) == true;
}

Comparison without_values(std::vector<Mismatch> found, const std::string& reason) {
  std::erase_if(found, [](const Mismatch& one) { return one.place.element.has_value(); });
  return {std::move(found), NoVerdict{Gap::ValuesNotCompared, reason}};
}

}  // namespace

Outcome run_oracle(const Call& call) {
  thread_local const std::unique_ptr<Implementation> kOracle = make_oracle();
  if (call.schema->program || !kOracle->covers(*call.schema) ||
      largest_tensor(call) > kOracle->capabilities().most_elements)
    return Outcome::declined(Gap::Unsupported, "");
  return kOracle->run({on_device(call, {}), {}, /*wants_values=*/true});
}

Comparison compare_with_truth(Pairing& sides, const Call& call, const Outcome& subject,
                              const Outcome& reference) {
  const Aspects aspects = sides.aspects(call);
  std::vector<Mismatch> found = compare(call, subject, reference, aspects);
  const bool is_compiled = sides.subject().compiles_graphs();
  if (about_an_element(found) == nullptr || sides.subject().gives_bounds ||
      sides.reference().gives_bounds ||
      (is_compiled && !call.schema->program && has_one_exact_answer(call)))
    return {found};

  if (call.schema->program) {
    const Outcome truth = truth_by_jitter(sides, call, reference);
    return {compare(call, subject, reference, aspects, &truth)};
  }
  if (is_the_kernels_own_doing(sides, call, *about_an_element(found), reference))
    return without_values(found,
                          "the kernel gives other values each time, by chance or unwritten memory");

  const Outcome untied = is_compiled ? with_ties_as_in(reference, call, subject) : subject;
  const auto judged_by = [&](Outcome truth) {
    if (is_compiled) excuse_what_is_within_bounds(untied, truth);
    found = compare(call, untied, reference, aspects, &truth);
    return about_an_element(found);
  };
  const std::optional<Outcome> oracles = oracles_outcome(sides, call, reference);
  const Mismatch* left = judged_by(oracles.value_or(Outcome{}));
  if (left == nullptr || left->place.truth) return {found};

  MeasuredTruth measured(call, reference, [&](const Call& one, int nudge) {
    sides.terms.gradient_nudge = nudge;
    Outcome outcome = sides.ask_reference(one);
    sides.terms.gradient_nudge = 0;
    return outcome;
  });
  while (left != nullptr && measured.measure_more())
    left = judged_by(with_bounds_from(oracles.value_or(Outcome{}), measured.outcome()));
  const bool is_one_step = call.schema->has_tag("pointwise") && left != nullptr &&
                           reference.gradient_at(left->place.result.value_or(0)).empty();
  if (left == nullptr || !left->place.truth || is_one_step || !has_extreme_values(call))
    return {found};
  return without_values(found,
                        "they differ on input so large or small that the order of steps counts");
}

}  // namespace conform
