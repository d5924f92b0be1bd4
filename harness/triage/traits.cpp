#include "harness/triage/traits.h"

#include <algorithm>
#include <cmath>

#include "core/program.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

constexpr std::string_view kDTypePrefix = "dtype:";
constexpr std::string_view kArgumentPrefix = "arg:";

std::string dtype_trait(DType dtype) {
  const auto family = [&]() -> std::string_view {
    if (!is_standard(dtype)) return "rare";
    if (is_complex(dtype)) return "complex";
    if (is_integer(dtype)) return "integer";
    return byte_size(dtype) == 2 ? "half" : name(dtype);
  };
  return std::string(kDTypePrefix).append(family());
}

bool is_non_finite(const Scalar& value) {
  return !std::isfinite(value.to_double()) || !std::isfinite(value.to_complex().imag());
}

bool differs_only_in_unit_strides(const TensorSpec& tensor) {
  const Dims plain = row_major_strides(tensor.sizes);
  for (std::size_t dim = 0; dim < plain.size(); ++dim) {
    if (tensor.sizes[dim] != 1 && tensor.strides[dim] != plain[dim]) return false;
  }
  return tensor.strides != plain;
}

void add_input_traits(const TensorSpec& tensor, Traits& traits) {
  if (tensor.numel() == 0) traits.insert("empty");
  if (tensor.rank() == 0) traits.insert("0-d");
  if (!tensor.has_plain_layout()) traits.insert("strided");
  if (differs_only_in_unit_strides(tensor)) traits.emplace(kUnitStrides);
  if (is_expanded(tensor)) traits.insert("expanded");
  if (!tensor.can_be_allocated()) traits.insert("huge");
  if (tensor.gradient != Gradient::None) traits.insert("requires-grad");
  if (tensor.gradient > Gradient::Contiguous) traits.insert("strided-gradient");
  if (has_stated_value(tensor, is_non_finite)) traits.insert("non-finite");
}

void add_dtype_traits(const Call& call, Traits& traits) {
  std::set<DType> dtypes;
  for (const auto& slot : call.tensors()) {
    if (is_operand(*slot.parameter, *slot.spec)) dtypes.insert(slot.spec->dtype);
  }
  if (dtypes.size() > 1) traits.insert("mixed-dtypes");
  dtypes.erase(DType::Float32);
  for (const DType dtype : dtypes) traits.insert(dtype_trait(dtype));
}

}  // namespace

bool has_stated_value(const TensorSpec& tensor, bool (*fits)(const Scalar&)) {
  if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) return fits(fill->value);
  const auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
  return values != nullptr && std::ranges::any_of(*values, fits);
}

std::string call_trait(const Call& call) { return "call:" + call.schema->base_name; }

Traits traits_of(const Call& call) {
  Traits traits;
  for (const auto& slot : call.tensors()) {
    if (!slot.parameter->is_out()) {
      add_input_traits(*slot.spec, traits);
      continue;
    }
    if (slot.spec->sizes != Dims{0}) traits.insert("sized-out");
    if (!slot.spec->has_plain_layout()) traits.insert("strided-out");
  }
  add_dtype_traits(call, traits);
  if (call.schema->program) {
    traits.insert("program");
    for (const Call& one : call.schema->program->calls) traits.insert(call_trait(one));
  }
  if (!is_all_on_cpu(call)) traits.insert("device");
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (value.is<SameAs>()) traits.insert("same-tensor");
    if (value.is<Scalar>() && is_non_finite(value.as<Scalar>())) traits.insert("non-finite");
    if (value.is<Scalar>() && parameter.type.base == BaseType::Tensor)
      traits.insert("number-as-tensor");
  });
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    const bool is_given = parameter.default_value
                              ? !call.is_default(i)
                              : parameter.type.optional && !call.arguments[i].is<None>();
    if (parameter.type.base == BaseType::Tensor && call.arguments[i] == Value::List{})
      traits.insert("empty");
    if (is_given) traits.insert(std::string(kArgumentPrefix) + parameter.name);
  }
  return traits;
}

Traits traits_of(const Evidence& evidence) {
  Traits traits = traits_of(evidence.call);
  if (!evidence.earlier.empty()) traits.insert("earlier-call");
  if (evidence.intermittent) traits.insert("luck");
  return traits;
}

std::vector<std::string> needs_of(const Evidence& smallest) {
  const Kind kind = smallest.mismatch.kind;
  if (severity(kind) != Severity::High)
    return smallest.call.schema->program ? std::vector<std::string>{"program"}
                                         : std::vector<std::string>{};
  // Such a case cannot be shrunk, so its other traits say nothing.
  if (smallest.intermittent) return {"luck"};
  Traits traits = traits_of(smallest);
  // Which two dtypes the shrinker ends on is chance.
  if (traits.contains("mixed-dtypes")) {
    std::erase_if(traits, [](const std::string& trait) { return trait.starts_with(kDTypePrefix); });
  }
  // The shrinker does not try to be rid of it, so it only tells apart what nothing else does.
  if (traits != Traits{"strided", std::string(kUnitStrides)})
    traits.erase(std::string(kUnitStrides));
  return {traits.begin(), traits.end()};
}

Traits arguments_among(const Traits& traits) {
  Traits arguments = traits;
  std::erase_if(arguments,
                [](const std::string& trait) { return !trait.starts_with(kArgumentPrefix); });
  return arguments;
}

Traits needed_arguments(const Finding& finding) {
  return arguments_among({finding.needs.begin(), finding.needs.end()});
}

bool has_all(const Traits& traits, const std::vector<std::string>& needs) {
  return std::ranges::all_of(needs, [&](const std::string& need) { return traits.contains(need); });
}

bool is_trait(std::string_view text) {
  static const std::set<std::string_view> kFixed{
      "empty",        "0-d",    "strided",       "expanded",         "huge",      "non-finite",
      "mixed-dtypes", "device", "same-tensor",   "number-as-tensor", "sized-out", "strided-out",
      "earlier-call", "luck",   "requires-grad", "strided-gradient", kUnitStrides};
  return kFixed.contains(text) || text == "program" || text.starts_with("call:") ||
         text.starts_with(kArgumentPrefix) ||
         std::ranges::any_of(tensor_dtypes(),
                             [&](DType dtype) { return dtype_trait(dtype) == text; });
}

}  // namespace conform
