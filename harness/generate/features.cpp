#include "harness/generate/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

using Kinds = std::vector<std::string>;

/// Promotion and the choice of a kernel go by category, and treat the 16-bit floats apart.
std::string kind_of(const Value& value) {
  if (value.is<TensorSpec>()) {
    const DType dtype = value.as<TensorSpec>().dtype;
    if (is_floating(dtype) && byte_size(dtype) == 2) return std::string(name(dtype));
    return fmt::format("tensor {}", static_cast<int>(category(dtype)));
  }
  if (value.is<Scalar>()) {
    return fmt::format("number {}", static_cast<int>(value.as<Scalar>().category()));
  }
  if (value.is<Value::List>()) {
    const auto& list = value.as<Value::List>();
    return list.empty() ? "empty list" : "list of " + kind_of(list[0]);
  }
  return value.is<std::string>() ? value.as<std::string>() : "none";
}

/// How many vectors it fills, and whether a tail is left.
std::string length_class(std::int64_t length) {
  if (length < 6) return length == 1 ? "1" : "short";
  const int width = length < 16 ? 8 : length < 32 ? 16 : length < 64 ? 32 : 64;
  return fmt::format("{}{}", width, length % width == 0 ? "" : "+");
}

std::string layout_class(const TensorSpec& tensor) {
  if (tensor.has_plain_layout()) return "plain";
  if (is_expanded(tensor)) return "expanded";
  if (tensor.storage_size() > tensor.numel()) return "gaps";
  if (tensor.rank() < 2 || tensor.strides.back() == 1) return "permuted";
  if (tensor.strides.end()[-2] == 1) return "transposed";
  return tensor.strides[1] == 1 ? "channels last" : "permuted";
}

std::string number_class(const Parameter& parameter, const Scalar& number) {
  const double real = number.to_double();
  const bool is_special = real == 0 || std::abs(real) == 1;
  if (is_special && number.category() != Category::Complex) return to_python(number);
  if (parameter.type.is_integer()) return real < 0 ? "negative" : "positive";
  return kind_of(number) + (real == std::floor(real) ? " whole" : "");
}

Kinds fine_kinds_of(const Parameter& parameter, const Value& value) {
  if (value.is<TensorSpec>()) {
    const auto& tensor = value.as<TensorSpec>();
    const std::string dtype(name(tensor.dtype));
    if (tensor.rank() == 0) return {dtype, "0-d"};
    if (tensor.numel() == 0) return {dtype, "empty"};
    return {dtype, length_class(tensor.sizes.back()), layout_class(tensor)};
  }
  if (value.is<Scalar>()) return {number_class(parameter, value.as<Scalar>())};
  if (!value.is<Value::List>() || value.as<Value::List>().empty()) return {kind_of(value)};
  const auto& list = value.as<Value::List>();
  if (role_of(parameter) == Role::Window && element_count(value.to_dims()) > 25) return {"wide"};
  return fine_kinds_of(parameter, list.back());
}

const TensorSpec* largest_input(const Call& call) {
  const TensorSpec* largest = nullptr;
  for (const auto& slot : call.tensors()) {
    if (slot.parameter->is_out()) continue;
    if (largest == nullptr || slot.spec->numel() > largest->numel()) largest = slot.spec;
  }
  return largest;
}

/// For a `dim` argument, the length that is reduced, scanned or sorted.
std::optional<std::int64_t> length_along(const Value& dims, const Call& call) {
  const TensorSpec* input = largest_input(call);
  std::optional<std::int64_t> length;
  for_each_item(dims, [&](const Value& item) {
    if (input == nullptr || !item.is<Scalar>()) return;
    if (const auto dim = Axis{item.as<Scalar>().to_int()}.in(input->rank()))
      length = saturating_product(length.value_or(1), input->sizes[*dim]);
  });
  return length;
}

}  // namespace

Features features_of(const Call& call, bool fine) {
  Features features;
  const auto add = [&](std::size_t argument, const std::string& kind) {
    constexpr std::uint64_t kOddMixer = 0x9e3779b97f4a7c15;
    const std::uint64_t feature = stable_hash(fmt::format("{}: {}", argument, kind));
    for (const std::uint64_t earlier : features.alone)
      features.paired.push_back(earlier * kOddMixer + feature);
    features.alone.push_back(feature);
  };
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Value& value = call.resolve(call.arguments[i]);
    if (call.is_default(i) || !fine) {
      add(i, call.is_default(i) ? "default" : kind_of(value));
      continue;
    }
    for (const std::string& kind : fine_kinds_of(call.schema->arguments[i], value)) add(i, kind);
    if (role_of(call.schema->arguments[i]) != Role::Dimension) continue;
    if (const auto length = length_along(value, call)) add(i, "along " + length_class(*length));
  }
  return features;
}

std::int64_t innermost_length(const Call& call) {
  const TensorSpec* largest = largest_input(call);
  return largest == nullptr || largest->rank() == 0 ? 0 : largest->sizes.back();
}

}  // namespace conform
