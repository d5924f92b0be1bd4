#include "harness/generate/sweep.h"

#include <algorithm>
#include <cmath>

#include "harness/generate/seeds.h"

namespace conform {
namespace {

constexpr int kPatterns = 1 << 16;

double number_with_bits(int bits, const FloatFormat& format) {
  const int hidden_bit = 1 << (format.precision - 1);
  const int fraction = bits % hidden_bit;
  const int exponent = bits % (kPatterns / 2) / hidden_bit;
  double magnitude =
      exponent == 0
          ? fraction * format.smallest_subnormal()
          : std::ldexp((hidden_bit + fraction) * format.smallest_subnormal(), exponent - 1);
  if (magnitude > format.max) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits < kPatterns / 2 ? magnitude : -magnitude;
}

TensorSpec every_value(DType dtype) {
  const FloatFormat format = float_format(dtype);
  TensorSpec::Values values(kPatterns);
  for (int bits = 0; bits < kPatterns; ++bits) values[bits] = number_with_bits(bits, format);
  TensorSpec tensor = TensorSpec::contiguous(dtype, {kPatterns});
  tensor.data = std::move(values);
  return tensor;
}

bool is_unary_pointwise(const Schema& schema) {
  const auto is_tensor = [](const Parameter& one) { return one.type.base == BaseType::Tensor; };
  return schema.has_tag("pointwise") && std::ranges::count_if(schema.arguments, is_tensor) == 1 &&
         is_tensor(schema.arguments[0]) && !schema.arguments[0].type.list;
}

/// The operator at its defaults, or where it needs more than a tensor, as it was first recorded.
std::optional<Call> usual_call(const SchemaPtr& schema) {
  const auto needs_a_value = [](const Parameter& one) {
    return !one.default_value ||
           (one.type.base == BaseType::Scalar && one.default_value->is<None>());
  };
  if (std::none_of(schema->arguments.begin() + 1, schema->arguments.end(), needs_a_value)) {
    return Call::with_defaults(schema);
  }
  for (const Call& seed : bundled_seeds(schema)) {
    const auto slots = seed.tensors();
    if (slots.size() == 1 && is_floating(slots[0].spec->dtype)) return seed;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Call> sweeps(const SchemaPtr& schema, const std::vector<DType>& allowed) {
  const std::optional<Call> call = is_unary_pointwise(*schema) ? usual_call(schema) : std::nullopt;
  std::vector<Call> calls;
  for (const DType dtype : {DType::Float16, DType::BFloat16}) {
    if (call && (allowed.empty() || std::ranges::count(allowed, dtype) > 0)) {
      calls.emplace_back(*call).arguments[0] = every_value(dtype);
    }
  }
  return calls;
}

}  // namespace conform
