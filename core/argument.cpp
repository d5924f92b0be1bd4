#include "core/argument.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

bool is_number(const Value& value, Category category) {
  return value.is<Scalar>() && value.as<Scalar>().category() == category;
}

std::optional<Value> coerce_name(const Value& value, const std::vector<std::string>& names,
                                 std::string_view what) {
  if (is_number(value, Category::Integer)) {
    const std::int64_t code = value.as<Scalar>().to_int();
    if (code >= 0 && code < std::ssize(names)) return names[code];
  }
  if (!value.is<std::string>()) return std::nullopt;
  const std::string given(without_prefix(lower_case(value.as<std::string>()), "torch."));
  for (const std::string& name : names) {
    if (name == given || name == given + "_format") return name;
  }
  throw InputError("unknown {} '{}'{}", what, given, suggestion(given, names));
}

std::optional<Value> coerce_dtype(const Value& value) {
  if (value.is<std::string>()) return parse_dtype(value.as<std::string>());
  if (!is_number(value, Category::Integer)) return std::nullopt;
  if (const auto dtype = dtype_from_code(value.as<Scalar>().to_int())) return *dtype;
  return std::nullopt;
}

std::optional<Value> coerce_element(const Value& value, BaseType base) {
  const auto if_so = [&](bool fits) { return fits ? std::optional(value) : std::nullopt; };
  switch (base) {
    case BaseType::Tensor:
      return if_so(!value.is<std::string>() && !value.is<Value::List>());
    case BaseType::Int:
    case BaseType::SymInt:
      return if_so(is_number(value, Category::Integer));
    case BaseType::Float:
      if (is_number(value, Category::Integer)) return value.as<Scalar>().to_double();
      return if_so(is_number(value, Category::Floating));
    case BaseType::Bool:
      return if_so(is_number(value, Category::Bool));
    case BaseType::Complex:
    case BaseType::Scalar:
      return if_so(value.is<Scalar>());
    case BaseType::String:
      return if_so(value.is<std::string>());
    case BaseType::DType:
      return coerce_dtype(value);
    case BaseType::Device:
      if (value.is<std::string>()) return parse_device(value.as<std::string>());
      break;
    case BaseType::Layout:
      return coerce_name(value, layout_names(), "layout");
    case BaseType::MemoryFormat:
      return coerce_name(value, memory_format_names(), "memory format");
    case BaseType::Other:
      break;
  }
  return std::nullopt;
}

std::string describe(const Value& value) {
  if (value.is<None>()) return "null";
  if (value.is<Scalar>()) return to_python(value.as<Scalar>());
  if (value.is<std::string>()) return fmt::format("the string '{}'", value.as<std::string>());
  return value.is<Value::List>() ? "a list" : "a tensor";
}

}  // namespace

const std::vector<std::string>& memory_format_names() {
  static const std::vector<std::string> kNames{"contiguous_format", "preserve_format",
                                               "channels_last", "channels_last_3d"};
  return kNames;
}

const std::vector<std::string>& layout_names() {
  static const std::vector<std::string> kNames{"strided",    "sparse_coo", "sparse_csr", "_mkldnn",
                                               "sparse_csc", "sparse_bsr", "sparse_bsc", "jagged"};
  return kNames;
}

Value coerce(const Value& value, const Type& type) {
  const auto element = [&](const Value& item) {
    if (item.is<None>() && type.optional_elements) return item;
    if (auto coerced = coerce_element(item, type.base)) return *std::move(coerced);
    throw InputError("{} does not fit the type {}", describe(item), type.text);
  };
  if (value.is<None>() && type.optional) return value;
  if (!type.list) return element(value);
  if (value.is<Scalar>() && type.length > 0) return Value::List(type.length, element(value));
  if (!value.is<Value::List>()) {
    throw InputError("{} does not fit the type {}: give a list", describe(value), type.text);
  }
  Value::List list;
  for (const Value& item : value.as<Value::List>()) list.push_back(element(item));
  return list;
}

}  // namespace conform
