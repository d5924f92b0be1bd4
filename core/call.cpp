#include "core/call.h"

#include <fmt/format.h>

#include "core/argument.h"
#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

template <typename Spec, typename AnyCall>
std::vector<TensorSlot<Spec>> collect_tensors(AnyCall& call) {
  std::vector<TensorSlot<Spec>> slots;
  slots.reserve(call.arguments.size() + 2);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (parameter.type.base != BaseType::Tensor) continue;
    std::size_t position = 0;
    for_each_item(call.arguments[i], [&](auto& item) {
      if (item.template is<TensorSpec>()) {
        slots.push_back({parameter.type.list ? item_name(parameter.name, position) : parameter.name,
                         &parameter, &item.template as<TensorSpec>()});
      }
      ++position;
    });
  }
  return slots;
}

std::size_t index_of(const Schema& schema, std::string_view argument) {
  if (const auto index = schema.find(argument)) return *index;
  std::vector<std::string> names;
  for (const Parameter& parameter : schema.arguments) names.push_back(parameter.name);
  throw InputError("{} has no argument '{}' (it has: {}){}", schema.name, argument,
                   join(names, ", "), suggestion(argument, names));
}

/// Points each SameAs of one argument at the tensor itself, past any chain of them.
void link_repeats(Call& call, std::size_t index) {
  for_each_item(call.arguments[index], [&](Value& item) {
    if (!item.is<SameAs>()) return;
    const std::string& name = item.as<SameAs>().argument;
    const std::size_t source = index_of(*call.schema, name);
    if (source >= index || !call.resolve(call.arguments[source]).is<TensorSpec>()) {
      throw InputError("same_as '{}' must name an earlier argument that is a tensor", name);
    }
    if (call.arguments[source].is<SameAs>()) item = call.arguments[source];
  });
}

}  // namespace

std::string item_name(std::string list, std::size_t position) {
  list += '[';
  list += fmt::format_int(position).c_str();
  list += ']';
  return list;
}

Gradient gradient_of(const Call& call) {
  Gradient first = Gradient::None;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    if (first == Gradient::None) first = tensor.gradient;
  });
  return first;
}

Call Call::with_defaults(SchemaPtr schema) {
  Call call{std::move(schema)};
  call.arguments.reserve(call.schema->arguments.size());
  for (const Parameter& parameter : call.schema->arguments) {
    call.arguments.push_back(parameter.default_value.value_or(None{}));
  }
  return call;
}

const Value& Call::operator[](std::string_view argument) const {
  return arguments[index_of(*schema, argument)];
}

Value& Call::operator[](std::string_view argument) {
  return arguments[index_of(*schema, argument)];
}

bool Call::is_default(std::size_t index) const {
  const std::optional<Value>& default_value = schema->arguments[index].default_value;
  return default_value.has_value() && *default_value == arguments[index];
}

const Value& Call::resolve(const Value& value) const {
  return value.is<SameAs>() ? (*this)[value.as<SameAs>().argument] : value;
}

std::vector<TensorSlot<const TensorSpec>> Call::tensors() const {
  return collect_tensors<const TensorSpec>(*this);
}

std::vector<TensorSlot<TensorSpec>> Call::tensors() { return collect_tensors<TensorSpec>(*this); }

std::vector<const Parameter*> Call::parameters_of(std::string_view slot) const {
  std::vector<const Parameter*> parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    bool receives = schema->arguments[i].name == slot.substr(0, slot.find('['));
    for_each_item(arguments[i], [&](const Value& item) {
      receives = receives || (item.is<SameAs>() && item.as<SameAs>().argument == slot);
    });
    if (receives) parameters.push_back(&schema->arguments[i]);
  }
  return parameters;
}

Call bind_arguments(const SchemaPtr& schema, const NamedArguments& arguments) {
  Call call = Call::with_defaults(schema);
  std::vector<const Value*> given(call.arguments.size());
  for (const auto& [name, value] : arguments) given[index_of(*schema, name)] = &value;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Parameter& parameter = schema->arguments[i];
    if (given[i] == nullptr) {
      if (parameter.default_value) continue;
      throw InputError("{} needs the argument '{}'", schema->name, parameter.name);
    }
    try {
      call.arguments[i] = coerce(*given[i], parameter.type);
      link_repeats(call, i);
    } catch (const InputError& error) {
      throw InputError("args.{}: {}", parameter.name, error.what());
    }
  }
  return call;
}

NamedArguments named_arguments(const Call& call) {
  NamedArguments named;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!call.is_default(i)) named.emplace_back(call.schema->arguments[i].name, call.arguments[i]);
  }
  return named;
}

}  // namespace conform
