#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/schema.h"

namespace conform {

/// A tensor among a call's arguments.
template <typename Spec>
struct TensorSlot {
  std::string name;  ///< "self", or "tensors[1]" in a list
  const Parameter* parameter;
  Spec* spec;
};

/// One call of one overload: a value for every argument of its schema, in order.
struct Call {
  SchemaPtr schema;
  std::vector<Value> arguments;

  /// Defaults where the schema has them, and None elsewhere.
  static Call with_defaults(SchemaPtr schema);

  const std::string& op() const { return schema->name; }
  /// By name; the schema must have it.
  const Value& operator[](std::string_view argument) const;
  Value& operator[](std::string_view argument);
  bool is_default(std::size_t index) const;

  /// The value itself, or for a SameAs the earlier argument.
  const Value& resolve(const Value& value) const;
  /// Every tensor once, in order: one that is passed again is listed under its first name.
  std::vector<TensorSlot<const TensorSpec>> tensors() const;
  std::vector<TensorSlot<TensorSpec>> tensors();
  /// The parameters that receive the tensor of that slot name: more than one if passed again.
  std::vector<const Parameter*> parameters_of(std::string_view slot) const;

  bool operator==(const Call& other) const {
    return op() == other.op() && schema->program_digest == other.schema->program_digest &&
           arguments == other.arguments;
  }
};

/// That of its first tensor that requires one.
Gradient gradient_of(const Call& call);

/// "tensors[1]"
std::string item_name(std::string list, std::size_t position);

using NamedArguments = std::vector<std::pair<std::string, Value>>;

/// Checks names and types against the schema and fills in defaults. Throws InputError.
Call bind_arguments(const SchemaPtr& schema, const NamedArguments& arguments);
/// The arguments that are not at their defaults.
NamedArguments named_arguments(const Call& call);

/// Calls `visit` on a value, or on each item if it is a list.
template <typename V, typename Visit>
void for_each_item(V& value, const Visit& visit) {
  if (!value.template is<Value::List>()) return visit(value);
  for (auto& item : value.template as<Value::List>()) visit(item);
}

/// Calls `visit` on each of `Call::tensors`, without the cost of their names.
template <typename Visit>
void for_each_tensor(const Call& call, const Visit& visit) {
  for (const Value& argument : call.arguments) {
    for_each_item(argument, [&](const Value& item) {
      if (item.is<TensorSpec>()) visit(item.as<TensorSpec>());
    });
  }
}

}  // namespace conform
