#include "harness/edit/call_edits.h"

#include <algorithm>

#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

/// Indices into a dimension that shrank must stay inside it.
void wrap_indices(TensorSpec& tensor, const Dims& old_sizes, const SizeMap& map) {
  auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
  if (values == nullptr || !is_integer(tensor.dtype)) return;
  for (const std::int64_t from : old_sizes) {
    const std::int64_t to = map(from);
    if (to <= 0 || to >= from) continue;
    for (Scalar& value : *values) {
      if (value.to_int() >= -from && value.to_int() < from) value = value.to_int() % to;
    }
  }
}

bool follows(const Parameter& parameter, Follow follow) {
  if (follow == Follow::SymInts) return parameter.type.base == BaseType::SymInt;
  return follow == Follow::Extents && role_of(parameter) == Role::Extent;
}

/// Calls `edit` with each list of sizes that has the axis, and the axis's place in it.
void for_each_size_list(Call& call, Axis axis,
                        const std::function<void(Value::List&, std::size_t)>& edit) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (role_of(parameter) != Role::Extent || !call.arguments[i].is<Value::List>()) continue;
    auto& list = call.arguments[i].as<Value::List>();
    if (const auto dim = axis.in(std::ssize(list))) edit(list, *dim);
  }
}

void renumber_dimensions(Value& value, std::int64_t dropped, std::int64_t rank) {
  if (value.is<Value::List>()) {
    std::erase_if(value.as<Value::List>(),
                  [&](const Value& dim) { return dim == dropped || dim == dropped - rank; });
  }
  for_each_item(value, [&](Value& item) {
    if (!item.is<Scalar>()) return;
    const std::int64_t dim = item.as<Scalar>().to_int();
    if (dim > 0 && (dim > dropped || dim == rank - 1)) item = dim - 1;
    if (dim < -1 && (dim + rank < dropped || dim == -rank)) item = dim + 1;
  });
}

}  // namespace

Call with_mapped_sizes(Call call, const SizeMap& map, Follow follow) {
  const Dims old_sizes = distinct_sizes(call);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    const bool maps_integers = follows(parameter, follow) && !call.is_default(i);
    for_each_item(call.arguments[i], [&](Value& item) {
      if (item.is<Scalar>() && maps_integers) item = map(item.as<Scalar>().to_int());
      if (!item.is<TensorSpec>()) return;
      auto& tensor = item.as<TensorSpec>();
      Dims sizes = tensor.sizes;
      for (std::int64_t& size : sizes) size = map(size);
      if (sizes != tensor.sizes) tensor = with_sizes(tensor, sizes);
      if (role_of(parameter) == Role::Index) wrap_indices(tensor, old_sizes, map);
    });
  }
  return call;
}

Call with_size_replaced(const Call& call, std::int64_t from, std::int64_t to, Follow follow) {
  return with_mapped_sizes(
      call, [=](std::int64_t size) { return size == from ? to : size; }, follow);
}

std::optional<std::size_t> Axis::in(std::int64_t rank) const {
  if (rank < least_rank || position >= rank || position < -rank) return std::nullopt;
  return position < 0 ? position + rank : position;
}

Call without_axis(Call call, Axis axis) {
  const auto slots = call.tensors();
  const std::int64_t rank = slots.empty() ? 0 : slots[0].spec->rank();
  for (const auto& slot : slots) {
    if (const auto dim = axis.in(slot.spec->rank())) *slot.spec = without_dim(*slot.spec, *dim);
  }
  for_each_size_list(call, axis,
                     [](Value::List& list, std::size_t dim) { list.erase(list.begin() + dim); });
  const auto dropped = axis.in(rank);
  for (std::size_t i = 0; dropped && i < call.arguments.size(); ++i) {
    if (role_of(call.schema->arguments[i]) == Role::Dimension && !call.is_default(i)) {
      renumber_dimensions(call.arguments[i], static_cast<std::int64_t>(*dropped), rank);
    }
  }
  return call;
}

Call with_axis_narrowed(Call call, Axis axis, std::int64_t size, std::int64_t start,
                        std::int64_t length) {
  for (const auto& slot : call.tensors()) {
    const auto dim = axis.in(slot.spec->rank());
    if (dim && slot.spec->sizes[*dim] == size) {
      *slot.spec = narrowed(*slot.spec, *dim, start, length);
    }
  }
  for_each_size_list(call, axis, [&](Value::List& list, std::size_t dim) {
    if (list[dim] == size) list[dim] = length;
  });
  return call;
}

Call with_dtype_replaced(Call call, DType from, DType to) {
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (parameter.type.base == BaseType::DType && value == from) value = to;
    if (!value.is<TensorSpec>()) return;
    const auto& tensor = value.as<TensorSpec>();
    const bool is_auxiliary = !is_inexact(from) && role_of(parameter) != Role::Other;
    if (tensor.dtype == from && !is_auxiliary) value = with_dtype(tensor, to);
  });
  return call;
}

Call on_device(Call call, Device device) {
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (value.is<TensorSpec>()) value.as<TensorSpec>().device = device;
    if (parameter.type.base == BaseType::Device && !value.is<None>()) value = device;
  });
  return call;
}

Call with_gradient(Call call, Gradient gradient) {
  for (const auto& slot : call.tensors()) {
    if (slot.spec->gradient != Gradient::None) slot.spec->gradient = gradient;
  }
  return call;
}

bool is_all_on_cpu(const Call& call) {
  bool all = true;
  for_each_tensor(call, [&](const TensorSpec& tensor) { all &= tensor.device.is_cpu(); });
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.schema->arguments[i].type.base != BaseType::Device) continue;
    for_each_item(call.arguments[i],
                  [&](const Value& one) { all &= one.is<None>() || one == "cpu"; });
  }
  return all;
}

void for_each_value(Call& call, const std::function<void(const Parameter&, Value&)>& visit) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    for_each_item(call.arguments[i], [&](Value& item) { visit(call.schema->arguments[i], item); });
  }
}

void for_each_value(const Call& call,
                    const std::function<void(const Parameter&, const Value&)>& visit) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    for_each_item(call.arguments[i],
                  [&](const Value& item) { visit(call.schema->arguments[i], item); });
  }
}

Dims distinct_sizes(const Call& call) {
  Dims sizes;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    for (const std::int64_t size : tensor.sizes) {
      if (std::find(sizes.begin(), sizes.end(), size) == sizes.end()) sizes.push_back(size);
    }
  });
  return sizes;
}

std::int64_t highest_rank(const Call& call) {
  std::int64_t rank = 0;
  for_each_tensor(call, [&](const TensorSpec& tensor) { rank = std::max(rank, tensor.rank()); });
  return rank;
}

std::int64_t largest_tensor(const Call& call) {
  std::int64_t most = 0;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    most = std::max({most, tensor.numel(), tensor.storage_size()});
  });
  return most;
}

bool has_empty_tensor(const Call& call) {
  bool found = false;
  for_each_tensor(call, [&](const TensorSpec& tensor) { found |= tensor.numel() == 0; });
  return found;
}

bool keeps_ties(const Call& before, const Call& after) {
  std::vector<std::pair<const Dims*, const Dims*>> sizes;
  const auto now = after.tensors();
  for (const auto& slot : before.tensors()) {
    const auto same = std::ranges::find(now, slot.name, &TensorSlot<const TensorSpec>::name);
    if (same != now.end() && !slot.parameter->is_out())
      sizes.emplace_back(&slot.spec->sizes, &same->spec->sizes);
  }
  const auto tied = [](const Dims& vector, const Dims& other, Axis axis) {
    const auto dim = axis.in(std::ssize(other));
    return dim && vector == Dims{other[*dim]};
  };
  for (const auto& [a_then, a_now] : sizes) {
    if (element_count(*a_then) <= 1) continue;
    for (const auto& [b_then, b_now] : sizes) {
      if (a_then == b_then) continue;
      if (*a_then == *b_then && *a_now != *b_now) return false;
      for (const std::int64_t position : {0, 1, -1}) {
        if (tied(*a_then, *b_then, {position}) && !tied(*a_now, *b_now, {position})) return false;
      }
    }
  }
  return true;
}

bool repeats_are_sound(const Call& call) {
  bool sound = true;
  for_each_value(call, [&](const Parameter& /*parameter*/, const Value& value) {
    if (value.is<SameAs>() && !call.resolve(value).is<TensorSpec>()) sound = false;
  });
  return sound;
}

}  // namespace conform
