#include "harness/generate/signatures.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"

namespace conform {
namespace {

constexpr std::int64_t kLargestResized = 1 << 12;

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

std::vector<std::string> features_of(const Call& call) {
  std::vector<std::string> kinds;
  std::vector<std::string> features;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const std::string kind = fmt::format(
        "{}: {}", i, call.is_default(i) ? "default" : kind_of(call.resolve(call.arguments[i])));
    features.push_back(kind);
    for (const std::string& earlier : kinds)
      features.push_back(fmt::format("{}, {}", earlier, kind));
    kinds.push_back(kind);
  }
  return features;
}

bool has_complex_number(const Call& call) {
  bool found = false;
  for_each_value(call, [&](const Parameter& /*parameter*/, const Value& value) {
    found |= value.is<Scalar>() && value.as<Scalar>().category() == Category::Complex;
    found |= value.is<TensorSpec>() && is_complex(value.as<TensorSpec>().dtype);
  });
  return found;
}

}  // namespace

int Novelty::of(const Call& call) const {
  const auto is_new = [&](const std::string& feature) { return !seen_.contains(feature); };
  const auto count = static_cast<int>(std::ranges::count_if(features_of(call), is_new));
  // Few programs use complex numbers, and a cause is shown by the first call that meets it.
  constexpr int kHeadStart = 1000;
  return count == 0 || has_complex_number(call) ? count : count + kHeadStart;
}

void Novelty::add(const Call& call) {
  for (std::string& feature : features_of(call)) seen_.insert(std::move(feature));
}

Call with_other_values(Draw& draw, Call call) {
  for (const auto& slot : call.tensors()) {
    if (is_operand(*slot.parameter, *slot.spec)) {
      slot.spec->data = draw.tensor(slot.spec->dtype, slot.spec->sizes).data;
    }
  }
  return call;
}

Call with_other_sizes(Draw& draw, const Call& call) {
  std::map<std::int64_t, std::int64_t> images;
  for (const std::int64_t size : distinct_sizes(call)) {
    if (size > 1)
      images[size] = images.empty() && draw.chance(30) ? draw.boundary_size() : draw.size(2);
  }
  const auto image = [&](std::int64_t size) { return size > 1 ? images.at(size) : size; };
  Call resized = with_mapped_sizes(call, image, Follow::Nothing);
  return largest_tensor(resized) <= kLargestResized ? resized : call;
}

}  // namespace conform
