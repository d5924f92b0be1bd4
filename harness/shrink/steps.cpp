#include "harness/shrink/steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/triage/complexity.h"

namespace conform {
namespace {

using Calls = std::vector<Call>;
using Tensors = std::vector<TensorSpec>;

constexpr std::int64_t kMostValuesShrunkSingly = 16;

Call with_every_tensor(Call call, const std::function<TensorSpec(const TensorSpec&)>& edit) {
  for (const auto& slot : call.tensors()) *slot.spec = edit(*slot.spec);
  return call;
}

/// A call for each replacement of each tensor.
void vary_each_tensor(const Call& call, Calls& calls,
                      const std::function<Tensors(const TensorSpec&)>& replacements) {
  const auto slots = call.tensors();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (TensorSpec& replacement : replacements(*slots[i].spec)) {
      *calls.emplace_back(call).tensors()[i].spec = std::move(replacement);
    }
  }
}

Dims smaller_sizes(std::int64_t size) {
  if (size == 0) return {2, 1};
  Dims sizes;
  for (const std::int64_t smaller : {std::int64_t{1}, std::int64_t{2}, size / 2, size - 1}) {
    if (smaller > 0 && smaller < size && (sizes.empty() || smaller > sizes.back()))
      sizes.push_back(smaller);
  }
  return sizes;
}

/// A sweep is bisected before all else: each try on it is costly, and other steps would only
/// nibble.
Calls halves_of_a_long_vector(const Call& call) {
  constexpr std::int64_t kLongestLeft = 4;
  const auto slots = call.tensors();
  if (slots.size() != 1 || slots[0].spec->rank() != 1) return {};
  const std::int64_t size = slots[0].spec->sizes[0];
  if (size <= kLongestLeft) return {};
  return {with_axis_narrowed(call, {0}, size, 0, size / 2),
          with_axis_narrowed(call, {0}, size, size / 2, size - size / 2)};
}

Calls default_arguments(const Call& call) {
  Calls calls{on_device(call, {}), with_gradient(call, Gradient::None),
              with_gradient(call, Gradient::Contiguous)};
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (parameter.default_value || parameter.type.optional) {
      calls.emplace_back(call).arguments[i] = parameter.default_value.value_or(None{});
    }
    for_each_item(calls.emplace_back(call).arguments[i], [&](Value& item) {
      item = Value(call.resolve(item));
      if (parameter.type.base == BaseType::Tensor && item.is<Scalar>()) {
        item = TensorSpec::contiguous(DType::Float32, {1});
      }
    });
  }
  return calls;
}

Calls plain_layouts(const Call& call) {
  Calls calls{with_every_tensor(call, with_plain_layout)};
  vary_each_tensor(call, calls,
                   [](const TensorSpec& tensor) { return Tensors{with_plain_layout(tensor)}; });
  return calls;
}

/// An `out` that is resized suits a call of any size, which frees the other steps.
Calls empty_outputs(const Call& call) {
  Call emptied = call;
  for (const auto& slot : emptied.tensors()) {
    if (slot.parameter->is_out()) {
      *slot.spec = {slot.spec->dtype, {0}, {1}, 0, slot.spec->device};
    }
  }
  return {emptied};
}

Calls plain_data(const Call& call) {
  Calls calls{with_every_tensor(call, [](TensorSpec tensor) {
    tensor.data = TensorSpec::Seed{};
    return tensor;
  })};
  vary_each_tensor(call, calls, [](const TensorSpec& tensor) {
    Tensors tensors(4, tensor);
    tensors[0].data = TensorSpec::Seed{};
    tensors[1].data = TensorSpec::Fill{nearest_element(tensor.dtype, 0)};
    tensors[2].data = TensorSpec::Fill{nearest_element(tensor.dtype, 1)};
    const auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
    if (values != nullptr && !values->empty()) tensors[3].data = TensorSpec::Fill{values->front()};
    return tensors;
  });
  return calls;
}

Calls plainer_dtypes(const Call& call) {
  std::vector<DType> present;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    std::optional<DType> dtype;
    if (value.is<TensorSpec>()) dtype = value.as<TensorSpec>().dtype;
    if (parameter.type.base == BaseType::DType && value.is<std::string>()) {
      dtype = parse_dtype(value.as<std::string>());
    }
    if (dtype && std::ranges::count(present, *dtype) == 0) present.push_back(*dtype);
  });
  Calls calls;
  for (const DType to : plain_dtypes()) {
    Call all = call;
    for (const DType from : present) all = with_dtype_replaced(std::move(all), from, to);
    calls.push_back(std::move(all));
    for (const DType from : present) calls.push_back(with_dtype_replaced(call, from, to));
  }
  vary_each_tensor(call, calls, [&](const TensorSpec& tensor) {
    return Tensors{with_dtype(tensor, present[0]), with_dtype(tensor, DType::Float32),
                   with_dtype(tensor, DType::Int64)};
  });
  return calls;
}

Calls shorter_lists(const Call& call) {
  Calls calls;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!call.arguments[i].is<Value::List>() || call.schema->arguments[i].type.length > 1) continue;
    const std::size_t length = call.arguments[i].as<Value::List>().size();
    for (std::size_t at = 0; at < length; ++at) {
      const auto shorten = [&](Value& value) {
        if (!value.is<Value::List>() || value.as<Value::List>().size() != length) return;
        value.as<Value::List>().erase(value.as<Value::List>().begin() + at);
      };
      if (call.schema->arguments[i].type.base == BaseType::Tensor) {
        for (Value& value : calls.emplace_back(call).arguments) shorten(value);
      }
      shorten(calls.emplace_back(call).arguments[i]);
    }
  }
  return calls;
}

Calls fewer_dimensions(const Call& call) {
  Calls calls;
  const std::int64_t rank = highest_rank(call);
  for (std::int64_t dim = 0; dim < rank; ++dim) calls.push_back(without_axis(call, {dim - rank}));
  for (std::int64_t dim = 0; dim < rank; ++dim) calls.push_back(without_axis(call, {dim}));
  for (std::int64_t dim = 0; dim < rank; ++dim) calls.push_back(without_axis(call, {dim, rank}));
  return calls;
}

Calls smaller_together(const Call& call) {
  Calls calls;
  for (const std::int64_t most : {1, 2}) {
    const auto capped = [=](std::int64_t size) { return size == 0 ? most : std::min(size, most); };
    calls.push_back(with_mapped_sizes(call, capped, Follow::Extents));
  }
  for (const std::int64_t size : distinct_sizes(call)) {
    for (const std::int64_t smaller : smaller_sizes(size)) {
      calls.push_back(with_size_replaced(call, size, smaller, Follow::Extents));
    }
  }
  return calls;
}

Calls narrower_axes(const Call& call) {
  Calls calls;
  for (const auto& slot : call.tensors()) {
    const TensorSpec& tensor = *slot.spec;
    for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
      const std::int64_t size = tensor.sizes[dim];
      const Axis from_back{dim - tensor.rank()};
      for (const std::int64_t length : smaller_sizes(size)) {
        calls.push_back(with_axis_narrowed(call, from_back, size, 0, length));
        calls.push_back(with_axis_narrowed(call, {dim}, size, 0, length));
        // The values that matter may lie at the far end.
        calls.push_back(with_axis_narrowed(call, from_back, size,
                                           std::max<std::int64_t>(size - length, 0), length));
      }
    }
  }
  return calls;
}

Calls smaller_singly(const Call& call) {
  Calls calls;
  vary_each_tensor(call, calls, [](const TensorSpec& tensor) {
    Tensors tensors;
    if (tensor.rank() == 0) tensors.push_back(with_new_dim(tensor, 0, 1));
    for (std::size_t dim = 0; dim < tensor.sizes.size(); ++dim) {
      tensors.push_back(without_dim(tensor, dim));
      for (const std::int64_t length : smaller_sizes(tensor.sizes[dim])) {
        tensors.push_back(narrowed(tensor, dim, 0, length));
      }
      // A higher rank may do what a second element did.
      if (tensor.numel() == 2) tensors.push_back(with_new_dim(narrowed(tensor, dim, 0, 1), 0, 1));
    }
    return tensors;
  });
  calls.push_back(with_every_tensor(call, [](const TensorSpec& tensor) {
    return tensor.rank() == 0 ? with_new_dim(tensor, 0, 1) : tensor;
  }));
  calls.push_back(
      with_every_tensor(call, [](const TensorSpec& tensor) { return with_new_dim(tensor, 0, 1); }));
  return calls;
}

/// Two sizes that must agree may lie at any two places, as in a matrix product.
Calls smaller_in_pairs(const Call& call) {
  Calls calls;
  const auto slots = call.tensors();
  for (std::size_t first = 0; first < slots.size(); ++first) {
    for (std::size_t dim = 0; dim < slots[first].spec->sizes.size(); ++dim) {
      const std::int64_t size = slots[first].spec->sizes[dim];
      if (size == 1) continue;
      Call half_done = call;
      *half_done.tensors()[first].spec = narrowed(*slots[first].spec, dim, 0, 1);
      for (std::size_t second = first + 1; second < slots.size(); ++second) {
        const TensorSpec& other = *slots[second].spec;
        for (std::size_t at = 0; at < other.sizes.size(); ++at) {
          if (other.sizes[at] != size) continue;
          *calls.emplace_back(half_done).tensors()[second].spec = narrowed(other, at, 0, 1);
        }
      }
    }
  }
  return calls;
}

Calls simpler_layouts(const Call& call) {
  Calls calls;
  vary_each_tensor(call, calls, [](const TensorSpec& tensor) {
    if (tensor.has_plain_layout()) return Tensors{};
    const Dims dense =
        strides_in_order(tensor.sizes, dimension_order(tensor.sizes, tensor.strides));
    Dims column_major(tensor.sizes.size());
    std::iota(column_major.begin(), column_major.end(), 0);
    Dims stepped = row_major_strides(tensor.sizes);
    for (std::int64_t& stride : stepped) stride = element_count({stride, 2});
    Tensors tensors{with_layout(tensor, dense), with_layout(tensor, tensor.strides),
                    with_layout(tensor, strides_in_order(tensor.sizes, column_major)),
                    with_layout(tensor, stepped)};
    for (std::size_t dim = 0; dim < dense.size(); ++dim) {
      tensors.push_back(tensor);
      tensors.back().strides[dim] = dense[dim];
    }
    return tensors;
  });
  return calls;
}

std::vector<Scalar> simpler_numbers(const Scalar& number) {
  if (number.category() == Category::Bool) return {false};
  if (number.category() == Category::Integer) {
    const std::int64_t value = number.to_int();
    return {0, 1, 2, value / 2, value > 0 ? value - 1 : value + 1};
  }
  const double value = number.to_double();
  return {0.0, 1.0, 2.0, std::round(value), 0.5, std::round(8 * value) / 8, std::abs(value)};
}

Calls simpler_scalars(const Call& call) {
  Calls calls;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const bool takes_any = call.schema->arguments[i].type.base == BaseType::Scalar;
    std::size_t position = 0;
    for_each_item(call.arguments[i], [&](const Value& item) {
      const std::size_t at = position++;
      if (!item.is<Scalar>()) return;
      std::vector<Scalar> numbers = simpler_numbers(item.as<Scalar>());
      if (takes_any) numbers.insert(numbers.begin(), {1, 2});
      for (const Scalar& number : numbers) {
        Value& target = calls.emplace_back(call).arguments[i];
        (target.is<Value::List>() ? target.as<Value::List>()[at] : target) = number;
      }
    });
  }
  return calls;
}

Calls simpler_values(const Call& call) {
  Calls calls;
  vary_each_tensor(call, calls, [](const TensorSpec& tensor) {
    Tensors tensors;
    if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) {
      for (const Scalar& number : simpler_numbers(fill->value)) {
        tensors.emplace_back(tensor).data = TensorSpec::Fill{nearest_element(tensor.dtype, number)};
      }
    }
    const auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
    if (values == nullptr || std::ssize(*values) > kMostValuesShrunkSingly) return tensors;
    for (std::size_t i = 0; i < values->size(); ++i) {
      for (const Scalar& number : simpler_numbers((*values)[i])) {
        std::get<TensorSpec::Values>(tensors.emplace_back(tensor).data)[i] =
            nearest_element(tensor.dtype, number);
      }
    }
    return tensors;
  });
  return calls;
}

}  // namespace

std::span<const Step> shrink_steps() {
  static constexpr Step kSteps[] = {halves_of_a_long_vector, default_arguments, plain_layouts,
                                    empty_outputs,           plainer_dtypes,    plain_data,
                                    shorter_lists,           fewer_dimensions,  smaller_together,
                                    narrower_axes,           smaller_singly,    smaller_in_pairs,
                                    simpler_layouts,         simpler_scalars,   simpler_values};
  return kSteps;
}

}  // namespace conform
