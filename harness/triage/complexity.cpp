#include "harness/triage/complexity.h"

#include <algorithm>
#include <cmath>

#include "harness/edit/call_edits.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

enum Part { kTraits, kElements, kDimensions, kDTypes, kLayouts, kNumbers };

double oddness(DType dtype) {
  const auto plain = plain_dtypes();
  return static_cast<double>(std::ranges::find(plain, dtype) - plain.begin());
}

double oddness(double number) {
  if (!std::isfinite(number)) return 64;
  int fraction_bits = 0;
  for (double rest = number; rest != std::floor(rest) && fraction_bits < 24; rest *= 2)
    ++fraction_bits;
  return std::min(std::log2(1 + std::abs(number)), 32.0) + fraction_bits +
         (std::signbit(number) ? 0.5 : 0);
}

double oddness(const Scalar& scalar) {
  constexpr double kByCategory[] = {0.25, 0, 0.25, 2};
  return kByCategory[static_cast<int>(scalar.category())] + oddness(scalar.to_double()) +
         oddness(scalar.to_complex().imag());
}

void add_tensor(const TensorSpec& tensor, Complexity& total) {
  double room = 1;
  for (const std::int64_t size : tensor.sizes)
    room *= static_cast<double>(std::max<std::int64_t>(size, 1));
  total[kElements] += room;
  total[kDimensions] += static_cast<double>(tensor.rank() + std::ranges::count(tensor.sizes, 0));
  total[kDTypes] += oddness(tensor.dtype);
  if (!tensor.has_plain_layout()) {
    total[kLayouts] += 100 + oddness(static_cast<double>(tensor.offset));
    for (const std::int64_t stride : tensor.strides)
      total[kLayouts] += oddness(static_cast<double>(stride));
  }
  total[kLayouts] += tensor.device.is_cpu() ? 0 : 1 + tensor.device.index;
  if (const auto* values = std::get_if<TensorSpec::Values>(&tensor.data)) {
    total[kNumbers] += 2;
    for (const Scalar& value : *values) total[kNumbers] += oddness(value);
  } else if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) {
    total[kNumbers] += 0.5 + oddness(fill->value);
  } else if (std::get<TensorSpec::Seed>(tensor.data).number != 0) {
    total[kNumbers] += 0.25;
  }
}

}  // namespace

std::span<const DType> plain_dtypes() {
  static constexpr DType kPlain[] = {DType::Float32, DType::Int64,     DType::Float16,
                                     DType::Float64, DType::Complex64, DType::Bool};
  return kPlain;
}

Complexity complexity(const Call& call) {
  Complexity total{};
  const Traits traits = traits_of(call);
  total[kTraits] = static_cast<double>(traits.size() - traits.count(std::string(kUnitStrides)));
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (value.is<TensorSpec>()) add_tensor(value.as<TensorSpec>(), total);
    if (value.is<Scalar>()) total[kNumbers] += oddness(value.as<Scalar>());
    if (parameter.type.list) total[kDimensions] += 1;
    if (parameter.type.base == BaseType::DType && value.is<std::string>()) {
      total[kDTypes] += oddness(parse_dtype(value.as<std::string>()));
    }
  });
  return total;
}

}  // namespace conform
