#include "harness/generate/aims.h"

#include <algorithm>

#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/features.h"
#include "harness/generate/mutate.h"

namespace conform {
namespace {

constexpr std::int64_t kLeastLongLength = 16;
constexpr std::int64_t kMostQuickElements = 2000;

std::vector<TensorSpec*> operands_in(Call& call) {
  std::vector<TensorSpec*> operands;
  for (const auto& slot : call.tensors()) {
    if (is_operand(*slot.parameter, *slot.spec)) operands.push_back(slot.spec);
  }
  return operands;
}

/// Which sizes must follow the last one is not known, so either guess is made.
Call lengthened(Draw& draw, Call call) {
  const std::int64_t from = innermost_length(call);
  if (from == 0 || from >= kLeastLongLength) return call;
  const std::int64_t to = draw.vector_length(kLeastLongLength);
  if (from > 1 && draw.chance(40)) return with_size_replaced(call, from, to, Follow::Extents);
  return with_axis_narrowed(std::move(call), {-1}, from, 0, to);
}

/// Compilers fold these away, and fold the integer and the float differently.
Scalar foldable_number(Draw& draw) { return draw.pick<Scalar>({0, 1, -1, 0.0, 1.0, -1.0}); }

void set_special_arguments(Draw& draw, bool is_from_family, Call& call) {
  const Schema& schema = *call.schema;
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    const BaseType type = parameter.type.base;
    const bool may_be_number = value.is<TensorSpec>() && !parameter.type.list &&
                               &parameter != &schema.arguments[0] && !parameter.written &&
                               (parameter.name == "other" || schema.has_tag("pointwise"));
    if (may_be_number && draw.chance(20)) {
      value = draw.chance(80) ? foldable_number(draw) : draw.scalar(value.as<TensorSpec>().dtype);
    } else if (type == BaseType::DType && !parameter.type.list && draw.chance(45)) {
      value = draw.chance(15) ? DType::Bool : draw.pick(standard_dtypes());
    } else if (type == BaseType::Scalar && !value.is<Value::List>() &&
               (value.is<Scalar>() || !parameter.type.list) && draw.chance(35)) {
      value = foldable_number(draw);
    } else if (type == BaseType::Float && value.is<Scalar>()) {
      // A family's scale factors go with the sizes that it drew.
      if (!contains(parameter.name, "scale")) {
        if (draw.chance(15)) value = foldable_number(draw).to_double();
      } else if (!is_from_family && draw.chance(50)) {
        value = draw.fractional_scale();
      }
    }
  });
}

void set_common_layout(Draw& draw, Call& call) {
  const bool transposes = draw.chance(50);
  for (TensorSpec* tensor : operands_in(call)) {
    if (tensor->rank() < 2) continue;
    Dims order = channels_last_order(tensor->rank());
    if (transposes || tensor->rank() == 2) {
      order = dimension_order(tensor->sizes, row_major_strides(tensor->sizes));
      std::swap(order[0], order[1]);
    }
    *tensor = with_layout(*tensor, strides_in_order(tensor->sizes, order));
  }
}

/// One that is 0-d takes part in promotion by other rules.
void set_odd_operand(Draw& draw, Call& call) {
  const std::vector<TensorSpec*> operands = operands_in(call);
  if (operands.size() < 2) return;
  TensorSpec& tensor = *(draw.chance(60) ? operands.back() : draw.pick(operands));
  const DType dtype = draw.chance(30) ? DType::Float64 : draw.pick(standard_dtypes());
  tensor = draw.chance(60) ? draw.tensor(dtype, {}) : with_dtype(tensor, dtype);
}

/// Programs set few options, and a compiler's shortcuts are for calls that set few.
void keep_one_option(Draw& draw, Call& call) {
  std::vector<std::size_t> given;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (parameter.default_value && !call.is_default(i) && !parameter.type.list) given.push_back(i);
  }
  const std::size_t kept = draw.below(given.size() + 1);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (i != kept) call.arguments[given[i]] = *call.schema->arguments[given[i]].default_value;
  }
}

/// A lowering that skips a check of ranks often broadcasts instead of failing.
Call likely_refused(Draw& draw, Call call) {
  auto slots = call.tensors();
  const bool has_several = slots.size() > 1;
  std::erase_if(slots, [](const auto& slot) { return slot.spec->rank() == 0; });
  if (slots.empty() || !draw.chance(has_several ? 70 : 25))
    return break_one_argument(draw, {}, std::move(call));
  TensorSpec& tensor = *(draw.chance(50) ? slots.back() : draw.pick(slots)).spec;
  tensor = without_dim(tensor, draw.chance(70) ? 0 : tensor.rank() - 1);
  return call;
}

}  // namespace

Aim draw_aim(Choices& choices) { return static_cast<Aim>(choices.weighted({64, 21, 11, 26})); }

Call aimed(Draw& draw, Aim aim, bool is_from_family, Call call) {
  if (aim == Aim::Refused) return likely_refused(draw, std::move(call));
  // An internal operator checks too little to be asked whether a guess made sense.
  const bool is_checked = !is_internal(*call.schema);
  if (aim == Aim::Long && (is_checked || !is_from_family) && draw.chance(80))
    call = lengthened(draw, std::move(call));
  if (const Dims sizes = distinct_sizes(call);
      aim == Aim::Empty && !sizes.empty() && draw.chance(70))
    call = with_size_replaced(call, draw.pick(sizes), 0, Follow::Extents);
  if (const auto operands = operands_in(call); !operands.empty() && draw.chance(35)) {
    const DType from = operands[0]->dtype;
    call = with_dtype_replaced(std::move(call), from, draw.pick(standard_dtypes()));
  }
  if (draw.chance(25)) set_common_layout(draw, call);
  if (is_checked && draw.chance(20)) set_odd_operand(draw, call);
  set_special_arguments(draw, is_from_family, call);
  if (is_checked && draw.chance(40)) keep_one_option(draw, call);
  return call;
}

bool meets(Aim aim, const Call& call) {
  return has_empty_tensor(call) == (aim == Aim::Empty) &&
         (aim != Aim::Long || innermost_length(call) >= kLeastLongLength);
}

int fitness_for(Aim aim, const Call& call) {
  return (meets(aim, call) ? 2 : 0) + (largest_tensor(call) < kMostQuickElements ? 1 : 0);
}

}  // namespace conform
