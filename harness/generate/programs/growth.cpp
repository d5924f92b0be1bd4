#include "harness/generate/programs/growth.h"

#include <algorithm>

#include "core/argument.h"
#include "core/error.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/mutate.h"

namespace conform {
namespace {

constexpr std::int64_t kLargestHeld = 1 << 13;

bool has_own_elements(const TensorSpec& tensor) {
  Dims order = dimension_order(tensor.sizes, tensor.strides);
  std::erase_if(order, [&](std::int64_t dim) { return tensor.sizes[dim] < 2; });
  std::int64_t span = 1;
  return !is_expanded(tensor) && std::ranges::all_of(order, [&](std::int64_t dim) {
    return tensor.strides[dim] >=
           std::exchange(span, span + (tensor.sizes[dim] - 1) * tensor.strides[dim]);
  });
}

bool is_empty_input(const TensorSpec& tensor) { return tensor.numel() == 0; }

bool is_empty(const Outcome& outcome) {
  const auto* first =
      outcome.results.empty() ? nullptr : std::get_if<TensorResult>(&outcome.results[0]);
  return first != nullptr && element_count(first->sizes) == 0;
}

/// It holds neither a tensor nor a result.
bool is_plain(const Value& value) {
  bool is_plain = true;
  for_each_item(
      value, [&](const Value& item) { is_plain &= !item.is<SameAs>() && !item.is<TensorSpec>(); });
  return is_plain;
}

bool broadcasts_to(const Dims& sizes, const Dims& whole) {
  return sizes.size() <= whole.size() && std::equal(sizes.rbegin(), sizes.rend(), whole.rbegin(),
                                                    [](std::int64_t size, std::int64_t other) {
                                                      return size == other || size == 1;
                                                    });
}

void fit_numbers(Draw& draw, const TensorSpec& drawn, const TensorSpec& actual, Call& call) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    Value& value = call.arguments[i];
    const Role role = role_of(call.schema->arguments[i]);
    if (role == Role::Extent && value == drawn.sizes) value = actual.sizes;
    if (role != Role::Dimension || drawn.rank() == actual.rank()) continue;
    if (value.is<Scalar>()) value = draw.dim(actual.rank());
    if (!value.is<Value::List>()) continue;
    const auto count = std::ssize(value.as<Value::List>());
    value =
        count == drawn.rank() ? draw.permutation(actual.rank()) : draw.dims(actual.rank(), count);
  }
}

}  // namespace

Held Growth::add_input(const TensorSpec& tensor) {
  program.inputs.push_back(tensor);
  return held.emplace_back(Held{Named{true, program.inputs.size() - 1}.text(),
                                {tensor.dtype, tensor.sizes, tensor.strides, tensor.offset},
                                false,
                                has_own_elements(tensor)});
}

bool Growth::add(Call call) {
  if (room() == 0) return false;
  // What is written in place and read through another name has no defined result.
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!call.schema->arguments[i].written) continue;
    bool is_safe = true;
    for_each_item(call.arguments[i], [&](const Value& item) {
      if (item.is<TensorSpec>()) is_safe &= has_own_elements(item.as<TensorSpec>());
      if (!item.is<SameAs>()) return;
      const std::string& name = item.as<SameAs>().argument;
      const auto target = std::ranges::find(held, name, &Held::name);
      is_safe &= target != held.end() && target->is_writable &&
                 std::ranges::none_of(uses_of(call), [&](const std::string& other) {
                   return other != name && program.storage_of(other) == program.storage_of(name);
                 });
    });
    if (!is_safe) return false;
  }
  Program longer = program;
  longer.add(std::move(call));
  longer.outputs.clear();
  if (!longer.calls.back().schema->results.empty())
    longer.outputs = {Named{false, program.calls.size()}.text()};
  const Outcome outcome = ask_(as_call(longer, program.calls.empty() ? "" : program.calls[0].op()));
  const auto is_unfit = [](const Result& result) {
    const auto* tensor = std::get_if<TensorResult>(&result);
    return tensor != nullptr &&
           (tensor->layout != "strided" || !is_standard(tensor->dtype) ||
            !tensor->device.is_cpu() || element_count(tensor->sizes) > kLargestHeld);
  };
  if (!outcome.returned() || std::ranges::any_of(outcome.results, is_unfit)) return false;
  // It would leave the later calls nothing to get wrong.
  if (is_empty(outcome) && std::ranges::none_of(longer.inputs, is_empty_input) && draw.chance(85))
    return false;
  for (std::size_t i = program.inputs.size(); i < longer.inputs.size(); ++i)
    add_input(longer.inputs[i]);
  program = std::move(longer);
  hold_results(outcome);
  return true;
}

void Growth::hold_results(const Outcome& outcome) {
  const Call& call = program.calls.back();
  const std::vector<Parameter>& declared = call.schema->results;
  if (declared.size() > 1 && std::ranges::any_of(declared, [](auto& one) { return one.type.list; }))
    return;
  const std::vector<std::string> uses = uses_of(call);
  const auto uses_one = [&](const auto& fits) {
    return std::ranges::any_of(
        held, [&](const Held& one) { return fits(one) && std::ranges::count(uses, one.name) > 0; });
  };
  const bool is_open = call.schema->has_tag("dynamic_output_shape") ||
                       uses_one([](auto& one) { return one.is_open; });
  const bool has_overlap = uses_one([](auto& one) { return !one.is_writable; });
  for (std::size_t i = outcome.results.size(); i-- > 0;) {
    const auto* result = std::get_if<TensorResult>(&outcome.results[i]);
    if (result == nullptr) continue;
    const std::string name = Named{false, program.calls.size() - 1,
                                   returns_several(*call.schema) ? std::optional(i) : std::nullopt}
                                 .text();
    const TensorSpec tensor{result->dtype, result->sizes, result->strides, result->offset};
    held.push_back(
        {name, tensor, is_open && tensor.rank() > 0,
         has_own_elements(tensor) && (!has_overlap || program.storage_of(name) == name)});
  }
}

bool Growth::add(std::string_view op, const NamedArguments& arguments) {
  const SchemaPtr schema = catalog.find("aten::" + std::string(op));
  if (!schema) return false;
  Call call = Call::with_defaults(schema);
  for (const auto& [name, value] : arguments) {
    if (!schema->find(name)) return false;  // another PyTorch names it otherwise
    call[name] = value;
  }
  return add(std::move(call));
}

Held Growth::pick() { return draw.chance(65) ? held.back() : held[draw.below(held.size())]; }

Value Growth::operand_beside(const Held& first, bool may_share) {
  std::vector<const Held*> fitting;
  for (const Held& one : held) {
    if (!one.is_open && broadcasts_to(one.tensor.sizes, first.tensor.sizes) &&
        (may_share || program.storage_of(one.name) != program.storage_of(first.name)))
      fitting.push_back(&one);
  }
  if (!fitting.empty() && draw.chance(45)) return draw.pick(fitting)->use();
  const DType dtype = draw.chance(20) ? draw.dtype(DTypes::Ordered) : first.tensor.dtype;
  return draw.tensor(dtype, draw.broadcastable_to(first.tensor.sizes));
}

Program Growth::finished() {
  program.outputs = program.loose_ends();
  const auto show = [&](const std::string& name) {
    if (name[0] == 'r' && std::ranges::count(program.outputs, name) == 0)
      program.outputs.push_back(name);
  };
  for (const Call& call : program.calls) {
    if (call.schema->is_in_place() && call.arguments[0].is<SameAs>())
      show(program.storage_of(call.arguments[0].as<SameAs>().argument));
  }
  for (const Held& one : held) {
    if (!Named::parse(one.name).value().item && draw.chance(20)) show(one.name);
  }
  program.prune();
  return program;
}

bool add_fitted(Growth& growth, Call drawn, const Held& x) {
  const auto slots = drawn.tensors();
  if (slots.empty() || x.is_open) return growth.add(std::move(drawn));
  const TensorSpec first = *slots[0].spec;
  const bool writes = slots[0].parameter->written;
  const bool is_pointwise = drawn.schema->has_tag("pointwise");
  fit_numbers(growth.draw, first, x.tensor, drawn);
  bool is_first = true;
  for_each_value(drawn, [&](const Parameter& parameter, Value& value) {
    if (!value.is<TensorSpec>()) return;
    TensorSpec& tensor = value.as<TensorSpec>();
    if (std::exchange(is_first, false)) {
      value = x.use();
    } else if (!is_operand(parameter, tensor)) {
      if (tensor.sizes == first.sizes && role_of(parameter) == Role::Mask)
        tensor = growth.draw.tensor(tensor.dtype, x.tensor.sizes);
    } else if (tensor.sizes == first.sizes || (is_pointwise && first.sizes != x.tensor.sizes)) {
      if (first.sizes != x.tensor.sizes || growth.draw.chance(40))
        value = growth.operand_beside(x, !writes);
    } else if (tensor.dtype == first.dtype) {
      tensor = with_dtype(tensor, x.tensor.dtype);
    }
  });
  return growth.add(std::move(drawn));
}

bool add_altered(Growth& growth, const Call& call) {
  constexpr int kTries = 6;
  Call with_tensors = call;
  for_each_use(with_tensors, [&](Value& use) {
    const auto one = std::ranges::find(growth.held, use.as<SameAs>().argument, &Held::name);
    if (one != growth.held.end()) use = one->tensor;
  });
  for (int tried = 0; tried < kTries; ++tried) {
    const Call changed = mutate_one_argument(growth.draw, {}, with_tensors);
    Call altered = call;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      if (is_plain(call.arguments[i]) && is_plain(changed.arguments[i]))
        altered.arguments[i] = changed.arguments[i];
    }
    if (altered != call && growth.add(std::move(altered))) return true;
  }
  return false;
}

bool add_echo(Growth& growth) {
  const std::vector<Call>& calls = growth.program.calls;
  if (calls.empty()) return false;
  const std::size_t number =
      growth.draw.chance(60) ? calls.size() - 1 : growth.draw.below(calls.size());
  Call call = calls[number];
  std::vector<Value*> uses;
  for_each_use(call, [&](Value& use) { uses.push_back(&use); });
  if (uses.empty() || call.schema->results.size() != 1 || returns_several(*call.schema) ||
      call.op().starts_with("aten::as_strided"))
    return false;
  const std::size_t how = growth.draw.weighted({45, uses.size() > 1 ? 55 : 0, 10});
  if (how == 0) *uses[0] = SameAs{Named{false, number}.text()};
  if (how == 1) std::swap(*uses[0], *uses[1]);
  return (growth.draw.chance(35) && add_altered(growth, call)) || growth.add(std::move(call));
}

}  // namespace conform
