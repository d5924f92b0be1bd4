#include "harness/generate/value_sets.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

/// `reach` is from 0 to 1, and says how far into the set's range the tensor's values go.
double magnitude_in(Draw& draw, ValueSet set, const FloatFormat& format, double reach) {
  const double share = reach * draw.fraction();
  switch (set) {
    case ValueSet::NearOverflow:
      return format.max * (1 - 0.9 * share);
    case ValueSet::NearUnderflow:
      return std::exp2(format.min_exponent + 2 - share * (format.precision + 1));
    case ValueSet::BeyondRoot:
      return std::pow(format.max, 0.51 + 0.45 * share);
    default:
      return 1.0 / 64 + (reach < 0.4 ? 0.95 : 20 * reach) * draw.fraction();
  }
}

std::int64_t integer_in(Draw& draw, ValueSet set, IntegerRange range, bool is_negative) {
  const std::int64_t sign = is_negative && range.min < 0 ? -1 : 1;
  const std::int64_t few = std::min<std::int64_t>(range.max, 100);
  const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(range.max)));
  switch (set) {
    case ValueSet::NearOverflow:
      return range.max - draw.between(0, few / 4);
    case ValueSet::NearUnderflow:
      return range.min + draw.between(0, few / 4);
    case ValueSet::BeyondRoot:
      return sign * draw.between(root + 1, std::min(range.max, 8 * root));
    default:
      return sign * draw.between(1, few);
  }
}

void fill_from_range(Draw& draw, ValueSet set, TensorSpec& tensor) {
  const DType dtype = tensor.dtype;
  const int percent_negative = set == ValueSet::Positive   ? 0
                               : set == ValueSet::Negative ? 100
                                                           : draw.pick({0, 0, 50, 50, 100});
  const double reach = draw.pick({1.0, 1.0, 0.5, 0.1});
  const auto real = [&] {
    const double sign = draw.chance(percent_negative) ? -1 : 1;
    return sign * magnitude_in(draw, set, float_format(dtype), reach);
  };
  tensor = Draw::filled(std::move(tensor), [&] {
    if (dtype == DType::Bool) return Scalar(!draw.chance(percent_negative));
    if (!is_inexact(dtype)) {
      const bool is_negative = draw.chance(percent_negative);
      return Scalar(integer_in(draw, set, integer_range(dtype), is_negative));
    }
    const double real_part = real();
    return nearest_element(dtype, std::complex(real_part, is_complex(dtype) ? real() : 0));
  });
}

/// As far as the dtype has that many values.
void fill_distinct(Draw& draw, TensorSpec& tensor) {
  const DType dtype = tensor.dtype;
  const std::int64_t count = tensor.numel();
  const Dims order = draw.permutation(count);
  auto next = order.begin();
  if (!is_inexact(dtype)) {
    const IntegerRange range = integer_range(dtype);
    const std::int64_t span =
        byte_size(dtype) < 4 ? std::min(count, range.max - range.min + 1) : count;
    const std::int64_t first = std::clamp(draw.pick<std::int64_t>({1, -span / 2, -span}), range.min,
                                          range.max - std::max<std::int64_t>(span - 1, 0));
    tensor = Draw::filled(std::move(tensor),
                          [&] { return nearest_element(dtype, first + *next++ % span); });
    return;
  }
  // So many between one power of two and the next, each of which the dtype holds exactly.
  const std::int64_t steps =
      std::min<std::int64_t>(std::bit_ceil<std::uint64_t>(count / 4 + 1),
                             std::int64_t{1} << (float_format(dtype).precision - 1));
  const int percent_negative = draw.pick({0, 50, 100});
  tensor = Draw::filled(std::move(tensor), [&] {
    const std::int64_t place = *next++;
    const double magnitude =
        std::ldexp(1 + static_cast<double>(place % steps) / static_cast<double>(steps),
                   static_cast<int>(place / steps) - 2);
    return nearest_element(dtype, draw.chance(percent_negative) ? -magnitude : magnitude);
  });
}

/// The element of `other` that each of the tensor's meets; sizes that do not broadcast wrap around.
TensorSpec::Values elements_met(const TensorSpec& tensor, const TensorSpec& other) {
  Dims steps(tensor.sizes.size());
  const Dims own_steps = row_major_strides(other.sizes);
  for (std::int64_t back = 1; back <= std::min(tensor.rank(), other.rank()); ++back)
    steps.end()[-back] = other.sizes.end()[-back] > 1 ? own_steps.end()[-back] : 0;
  const TensorSpec::Values elements = other.elements();
  TensorSpec::Values met;
  for (const std::int64_t at : storage_positions(tensor.sizes, steps, 0))
    met.push_back(elements[at % elements.size()]);
  return met;
}

/// What a lone operand is set against: a number of the call's, else one for all its elements.
Scalar lone_partner(Draw& draw, ValueSet set, const Call& call) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const BaseType type = call.schema->arguments[i].type.base;
    const Value& value = call.arguments[i];
    if ((type == BaseType::Scalar || type == BaseType::Tensor) && value.is<Scalar>() &&
        !call.is_default(i) && std::isnormal(value.as<Scalar>().to_double())) {
      return value.as<Scalar>();
    }
  }
  return set == ValueSet::Cancelling ? draw.pick({1.0, 100.0, 1000.0}) : draw.pick({1.0, 0.5});
}

void fill_against(Draw& draw, ValueSet set, TensorSpec& tensor, const TensorSpec::Values& partners,
                  bool is_divisor) {
  const DType dtype = tensor.dtype;
  auto partner = partners.begin();
  tensor = Draw::filled(std::move(tensor), [&] {
    const double sign = draw.chance(50) ? -1 : 1;
    const auto times = static_cast<double>(set == ValueSet::Cancelling ? 1 : draw.between(1, 12));
    const std::complex<double> met = sign * (partner++)->to_complex();
    const std::complex<double> exact = is_divisor ? met / times : met * times;
    const double off = draw.pick({0, 0, 1, -1});
    if (!is_inexact(dtype)) return nearest_element(dtype, exact.real() + off);
    return nearest_element(dtype, exact * (1 + 2 * off * float_format(dtype).unit_roundoff()));
  });
}

/// The larger of the first two operands follows the smaller, which broadcasts to it.
void relate(Draw& draw, ValueSet set, const Call& call, const std::vector<TensorSpec*>& operands) {
  TensorSpec& first = *operands[0];
  if (operands.size() == 1) {
    const TensorSpec::Values partners(first.numel(), lone_partner(draw, set, call));
    return fill_against(draw, set, first, partners, false);
  }
  TensorSpec& second = *operands[1];
  const bool second_follows = second.numel() > first.numel();
  TensorSpec& follower = second_follows ? second : first;
  TensorSpec& leader = second_follows ? first : second;
  fill_from_range(draw, set, leader);
  fill_against(draw, set, follower, elements_met(follower, leader), second_follows);
}

}  // namespace

Call with_value_set(Draw& draw, ValueSet set, Call call) {
  const bool is_related = set == ValueSet::WholeQuotients || set == ValueSet::Cancelling;
  std::vector<TensorSpec*> related;
  for (const auto& slot : call.tensors()) {
    TensorSpec& tensor = *slot.spec;
    if (!is_operand(*slot.parameter, tensor)) continue;
    if (set == ValueSet::Usual || tensor.numel() == 0 || !can_be_listed(tensor)) {
      tensor.data = draw.tensor(tensor.dtype, tensor.sizes).data;
    } else if (set == ValueSet::OneNan) {
      TensorSpec::Values values = tensor.elements();
      if (is_floating(tensor.dtype)) values[draw.below(values.size())] = std::nan("");
      tensor.data = std::move(values);
    } else if (set == ValueSet::Distinct) {
      fill_distinct(draw, tensor);
    } else if (is_related && related.size() < 2 && tensor.dtype != DType::Bool) {
      related.push_back(&tensor);
    } else {
      fill_from_range(draw, set, tensor);
    }
  }
  if (!related.empty()) relate(draw, set, call, related);
  return call;
}

}  // namespace conform
