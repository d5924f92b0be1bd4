#include "harness/generate/finish.h"

#include <algorithm>
#include <utility>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

Device any_device(Draw& draw) {
  return draw.pick({Device::cuda(0), Device::cuda(0), Device::cuda(1), Device::meta()});
}

}  // namespace

Call with_allowed_dtypes(Draw& draw, Call call) {
  const std::vector<DType>& allowed = draw.options().dtypes;
  if (allowed.empty()) return call;
  const DType substitute = draw.pick(allowed);
  const auto is_allowed = [&](DType dtype) { return std::ranges::count(allowed, dtype) > 0; };
  const bool has_tensors = !call.tensors().empty();
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (value.is<TensorSpec>()) {
      const auto& tensor = value.as<TensorSpec>();
      if (is_operand(parameter, tensor) && !is_allowed(tensor.dtype)) {
        value = with_dtype(tensor, substitute);
      }
    } else if (!has_tensors && parameter.type.base == BaseType::DType) {
      value = substitute;
    }
  });
  return call;
}

Call with_writable_layouts(Draw& draw, Call call) {
  for (const auto& slot : call.tensors()) {
    if (slot.parameter->written && is_expanded(*slot.spec) && !draw.chance(20)) {
      *slot.spec = with_plain_layout(*slot.spec);
    }
  }
  return call;
}

Call with_repeated_tensor(Draw& draw, Call call) {
  const bool any_sizes = draw.chance(20);
  std::vector<std::pair<Value*, std::string>> options;
  for (std::size_t first = 0; first < call.arguments.size(); ++first) {
    if (!call.arguments[first].is<TensorSpec>()) continue;
    const Dims& sizes = call.arguments[first].as<TensorSpec>().sizes;
    for (std::size_t later = first + 1; later < call.arguments.size(); ++later) {
      for_each_item(call.arguments[later], [&](Value& item) {
        if (item.is<TensorSpec>() && (any_sizes || item.as<TensorSpec>().sizes == sizes)) {
          options.emplace_back(&item, call.schema->arguments[first].name);
        }
      });
    }
  }
  if (options.empty()) return call;
  const auto [item, name] = draw.pick(options);
  *item = SameAs{name};
  return call;
}

Call with_scalar_as_element(Draw& draw, Call call) {
  std::vector<Scalar> scalars;
  for_each_value(std::as_const(call), [&](const Parameter& parameter, const Value& value) {
    const BaseType type = parameter.type.base;
    if (value.is<Scalar>() && (type == BaseType::Scalar || type == BaseType::Float)) {
      scalars.push_back(value.as<Scalar>());
    }
  });
  if (scalars.empty()) return call;
  for (const auto& slot : call.tensors()) {
    auto* values = std::get_if<TensorSpec::Values>(&slot.spec->data);
    if (values == nullptr || values->empty() || !is_operand(*slot.parameter, *slot.spec)) continue;
    const Scalar element = nearest_element(slot.spec->dtype, draw.pick(scalars));
    (*values)[draw.below(values->size())] = element;
  }
  return call;
}

Call with_devices(Draw& draw, const Call& call) {
  const bool mixed = draw.options().mixed_devices;
  // A CPU build of PyTorch can pretend to have the first CUDA device alone.
  const auto some_device = [&] { return mixed ? any_device(draw) : Device::cuda(0); };
  Call moved = on_device(call, some_device());
  for_each_value(moved, [&](const Parameter& parameter, Value& value) {
    if (parameter.type.base == BaseType::Device && draw.chance(60)) {
      value = draw.pick({some_device(), Device{}, Device::meta()});
    }
    if (!value.is<TensorSpec>()) return;
    auto& tensor = value.as<TensorSpec>();
    const bool may_yield = tensor.rank() == 0 && !parameter.written;
    if (may_yield && (mixed || call.schema->has_tag("pointwise")) && draw.chance(60)) {
      tensor.device = {};
    } else if (mixed && draw.chance(12)) {
      tensor.device = draw.chance(50) ? any_device(draw) : Device{};
    }
  });
  return moved;
}

Call with_huge_size(Draw& draw, const Call& call) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 56;
  Dims sizes = distinct_sizes(call);
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (role_of(parameter) == Role::Extent && value.is<Scalar>()) {
      sizes.push_back(value.as<Scalar>().to_int());
    }
  });
  std::erase_if(sizes, [](std::int64_t size) { return size < 2; });
  if (sizes.empty()) return call;
  const std::int64_t from = draw.pick(sizes);
  const std::int64_t power = std::int64_t{1} << draw.pick({31, 32, 33, 40});
  Call huge = with_size_replaced(call, from, power + draw.between(-1, 2), Follow::Extents);
  return largest_tensor(huge) < kMostElements ? huge : call;
}

}  // namespace conform
