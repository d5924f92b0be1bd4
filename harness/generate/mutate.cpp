#include "harness/generate/mutate.h"

#include <algorithm>
#include <cmath>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/value_sets.h"

namespace conform {
namespace {

constexpr std::int64_t kHighestDrawnRank = 6;

std::int64_t another_size(Draw& draw, std::int64_t size) {
  switch (draw.weighted({55, 12, 12, 12, 9})) {
    case 0:
      return draw.size();
    case 1:
      return size + 1;
    case 2:
      return 2 * size;
    case 3:
      return draw.boundary_size();
    default:
      return 0;
  }
}

Call resize_together(Draw& draw, const Call& call) {
  const Dims& sizes = draw.pick(call.tensors()).spec->sizes;
  if (sizes.empty()) return call;
  const std::int64_t dim = draw.between(0, std::ssize(sizes) - 1);
  const std::int64_t to = another_size(draw, sizes[dim]);
  if (sizes[dim] > 1 && draw.chance(65)) {
    return with_size_replaced(call, sizes[dim], to,
                              draw.chance(75) ? Follow::Extents : Follow::Nothing);
  }
  return with_axis_narrowed(call, {draw.chance(50) ? dim : dim - std::ssize(sizes)}, sizes[dim], 0,
                            to);
}

Call change_rank_together(Draw& draw, Call call) {
  const std::int64_t rank = highest_rank(call);
  if (rank >= kHighestDrawnRank || (rank > 0 && draw.chance(45))) {
    return without_axis(call, {draw.chance(50) ? draw.dim(rank) : 0, draw.chance(50) ? rank : 0});
  }
  const std::int64_t size = draw.size();
  const bool all = draw.chance(35);
  const bool at_back = draw.chance(30);
  for (const auto& slot : call.tensors()) {
    if (all || slot.spec->rank() == rank) {
      *slot.spec = with_new_dim(*slot.spec, at_back ? slot.spec->rank() : 0, size);
    }
  }
  return call;
}

void mutate_tensor(Draw& draw, TensorSpec& tensor) {
  const std::int64_t dim = draw.between(0, tensor.rank() - 1);
  const int if_ranked = tensor.rank() > 0 ? 1 : 0;
  switch (draw.weighted({35, 10, 12, 20 * if_ranked, 10 * if_ranked, 10 * if_ranked, 3})) {
    case 0:
      tensor = with_dtype(
          tensor,
          draw.dtype(is_inexact(tensor.dtype) && draw.chance(70) ? DTypes::Floating : DTypes::Any));
      return;
    case 1: {
      const std::int64_t place = draw.between(0, tensor.rank());
      tensor = with_new_dim(tensor, place, draw.chance(50) ? draw.size() : 1);
      return;
    }
    case 2: {
      const double low = draw.chance(40) ? -1 : 0;
      const auto high = static_cast<double>(draw.between(0, 4));
      tensor.data = draw.tensor_between(tensor.dtype, tensor.sizes, low, high).data;
      return;
    }
    case 3:
      tensor = narrowed(tensor, dim, 0, another_size(draw, tensor.sizes[dim]));
      return;
    case 4:
      tensor = narrowed(tensor, dim, 0, 1);
      return;
    case 5:
      tensor = without_dim(tensor, dim);
      return;
    default:
      while (tensor.rank() > 0 && (tensor.rank() > 1 || draw.chance(50))) {
        tensor = without_dim(tensor, tensor.rank() - 1);
      }
  }
}

void mutate_item(Draw& draw, Guesser& guesser, const Parameter& parameter, Value& item) {
  if (item.is<TensorSpec>() && draw.chance(80)) {
    mutate_tensor(draw, item.as<TensorSpec>());
  } else if (item.is<Scalar>() && parameter.type.base == BaseType::Bool) {
    item = !item.as<Scalar>().to_bool();
  } else if (item.is<Scalar>() && parameter.type.is_integer() && draw.chance(40)) {
    item = item.as<Scalar>().to_int() % kMaxAllocated + draw.pick({1, -1});
  } else {
    item = guesser.item(parameter);
  }
}

void mutate_list(Draw& draw, Guesser& guesser, const Parameter& parameter, Value::List& list) {
  const std::int64_t at = draw.between(0, std::ssize(list) - 1);
  switch (parameter.type.length > 1 ? 0 : draw.weighted({70, 15, 15})) {
    case 0:
      return mutate_item(draw, guesser, parameter, list[at]);
    case 1:
      list.erase(list.begin() + at);
      return;
    default:
      list.push_back(Value(list[at]));
  }
}

/// Just outside what an integer may be: often a size of the call, or what it is now.
std::int64_t broken_integer(Draw& draw, const Call& call, const Value& item) {
  // Where a narrow dtype stops holding every integer.
  if (draw.chance(12)) {
    const std::int64_t limit = draw.pick({128, 128, 256, 2048});
    return limit + draw.between(0, 2);
  }
  Dims limits = distinct_sizes(call);
  if (item.is<Scalar>()) limits.push_back(item.as<Scalar>().to_int() % kMaxAllocated);
  if (limits.empty() || !draw.chance(45)) return draw.pick({0, -1, -2, 3, 7, 12});
  const std::int64_t limit = draw.pick(limits);
  return draw.pick({limit, limit + 1, -limit - 1});
}

Scalar broken_scalar(Draw& draw) {
  // Without error bounds, the values that such scalars lead to could not be judged.
  if ((draw.options().values && !draw.options().extreme_values) || !draw.chance(40))
    return draw.scalar(draw.pick({DType::Bool, DType::Float64, DType::Complex128}));
  constexpr double kHuge = 1e300;
  return draw.pick<Scalar>(
      {0, 0.0, std::nan(""), HUGE_VAL, -HUGE_VAL, kHuge, std::complex(1.0, kHuge)});
}

void break_item(Draw& draw, Guesser& guesser, const Parameter& parameter, const Call& call,
                Value& item) {
  const std::int64_t rank = highest_rank(call);
  if (item.is<TensorSpec>()) return mutate_tensor(draw, item.as<TensorSpec>());
  if (role_of(parameter) == Role::Dimension) {
    item = draw.pick({rank, -rank - 1, rank + 2});
  } else if (parameter.type.is_integer()) {
    item = broken_integer(draw, call, item);
  } else if (parameter.type.base == BaseType::Float) {
    item = draw.pick({-1.0, 0.0, 2.0, -0.5});
  } else if (parameter.type.base == BaseType::Scalar) {
    item = broken_scalar(draw);
  } else {
    item = guesser.item(parameter);
  }
}

/// The two keep their sum or their product, which may be all that a kernel checks.
void make_negative(Draw& draw, Value& item, Value& other) {
  const auto small = [](const Value& one) {
    return one.is<Scalar>() ? one.as<Scalar>().to_int() % kMaxAllocated : 0;
  };
  const bool keeps_sum = draw.chance(50);
  other = keeps_sum ? small(other) + small(item) + 1 : -small(other);
  item = keeps_sum ? -1 : -small(item);
}

Call emptied(Draw& draw, Call call) {
  const std::size_t how = draw.weighted({45, 30, 25});
  TensorSpec& tensor = *draw.pick(call.tensors()).spec;
  if (how == 0 || tensor.rank() == 0) {
    const Follow follow = draw.chance(35) ? Follow::SymInts : Follow::Extents;
    return with_size_replaced(call, draw.pick(distinct_sizes(call)), 0, follow);
  }
  const std::int64_t dim = draw.between(0, tensor.rank() - 1);
  if (how == 1)
    return with_axis_narrowed(call, {draw.chance(50) ? dim : dim - tensor.rank()},
                              tensor.sizes[dim], 0, 0);
  tensor = narrowed(tensor, dim, 0, 0);
  return call;
}

/// One that few kernels have, for one tensor or for all that are like it.
Call with_odd_dtype(Draw& draw, Call call) {
  using enum DType;
  const DType dtype = draw.pick({Bool, Bool, Int64, UInt8, Float16, Float64, Complex64});
  TensorSpec& tensor = *draw.pick(call.tensors()).spec;
  if (draw.chance(55)) return with_dtype_replaced(call, tensor.dtype, dtype);
  tensor = with_dtype(tensor, dtype);
  return call;
}

/// One that a case can vary, or none.
std::optional<std::size_t> pick_argument(Draw& draw, const Schema& schema) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < schema.arguments.size(); ++i) {
    const Parameter& parameter = schema.arguments[i];
    if (parameter.type.base != BaseType::Other && parameter.name != "pin_memory") open.push_back(i);
  }
  return open.empty() ? std::nullopt : std::optional(draw.pick(open));
}

bool is_filled_list(const Value& value) {
  return value.is<Value::List>() && !value.as<Value::List>().empty();
}

}  // namespace

Call mutate_in_step(Draw& draw, Call call) {
  const auto slots = call.tensors();
  if (slots.empty()) return call;
  switch (draw.weighted({18, 18, 20, 28, 10, 6})) {
    case 0:
      for (const auto& slot : slots) *slot.spec = draw.laid_out(*slot.spec);
      return call;
    case 1: {
      TensorSpec& tensor = *draw.pick(slots).spec;
      tensor = draw.laid_out_anew(tensor);
      return call;
    }
    case 2: {
      const DType from = draw.pick(slots).spec->dtype;
      return with_dtype_replaced(
          call, from,
          draw.dtype(is_floating(from) && draw.chance(55) ? DTypes::Floating : DTypes::Any));
    }
    case 3:
      return resize_together(draw, call);
    case 4:
      return change_rank_together(draw, call);
    default:
      return with_value_set(draw, ValueSet::Usual, std::move(call));
  }
}

Call mutate_one_argument(Draw& draw, const Hints& hints, Call call) {
  const auto index = pick_argument(draw, *call.schema);
  if (!index) return call;
  const Parameter& parameter = call.schema->arguments[*index];
  Guesser guesser(draw, hints, call);
  Value& value = call.arguments[*index];
  if (is_filled_list(value) && draw.chance(65)) {
    mutate_list(draw, guesser, parameter, value.as<Value::List>());
  } else if (!parameter.type.list && draw.chance(parameter.type.optional ? 70 : 90)) {
    mutate_item(draw, guesser, parameter, value);
  } else {
    value = guesser.argument(parameter);
  }
  return call;
}

Call with_tie_loosened(Draw& draw, Call call) {
  const Dims sizes = distinct_sizes(call);
  if (sizes.empty()) return call;
  const std::int64_t from = draw.pick(sizes);
  const std::int64_t to = draw.chance(40) ? 2 * from : another_size(draw, from);
  const Axis shared{draw.between(-3, 3)};
  for (const auto& slot : call.tensors()) {
    TensorSpec& tensor = *slot.spec;
    if (tensor.rank() == 0 || draw.chance(30)) continue;
    const auto dim = (draw.chance(50) ? shared : Axis{draw.dim(tensor.rank())}).in(tensor.rank());
    if (dim && tensor.sizes[*dim] == from) tensor = narrowed(tensor, *dim, 0, to);
  }
  return call;
}

Call break_one_argument(Draw& draw, const Hints& hints, Call call) {
  const auto index = pick_argument(draw, *call.schema);
  if (!index) return call;
  // Kernels return early on empty tensors, some before a check and some after it.
  if (!distinct_sizes(call).empty() && draw.chance(33)) {
    call = emptied(draw, std::move(call));
    if (draw.chance(45)) return with_odd_dtype(draw, std::move(call));
    if (draw.chance(25)) return call;
  }
  const Parameter& parameter = call.schema->arguments[*index];
  Guesser guesser(draw, hints, call);
  Value& value = call.arguments[*index];
  if (!parameter.type.list) {
    break_item(draw, guesser, parameter, call, value);
  } else if (is_filled_list(value)) {
    auto& list = value.as<Value::List>();
    const std::int64_t at = draw.between(0, std::ssize(list) - 1);
    // PyTorch's argument parser refuses a list of flags of another length before any kernel runs.
    const int resizing = parameter.type.base == BaseType::Bool ? 2 : 12;
    const int if_summed = parameter.type.is_integer() && list.size() > 1 ? 1 : 0;
    const std::size_t how = draw.weighted({70, resizing, resizing, resizing / 2, 16 * if_summed});
    if (how == 0) break_item(draw, guesser, parameter, call, list[at]);
    if (how == 1) list.erase(list.begin() + at);
    if (how == 2) list.push_back(Value(list[at]));
    if (how == 3) list.clear();
    if (how == 4) make_negative(draw, list[at], list[(at + 1) % list.size()]);
  } else {
    value = guesser.argument(parameter);
  }
  return call;
}

}  // namespace conform
