#include "reports/repro/call_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/layout.h"
#include "reports/repro/tensor_source.h"

namespace conform::repro {
namespace {

std::string slot_name(const std::string& argument, std::optional<std::size_t> item) {
  return item ? fmt::format("{}[{}]", argument, *item) : argument;
}

/// The names that the body of `call()` needs for itself.
bool is_reserved(std::string_view name) {
  return name == "op" || name == "torch" || name == "device" || name == "float" ||
         name == "complex" || name == "getattr";
}

std::string operator_expression(const Schema& schema) {
  const std::size_t colons = schema.base_name.find("::");
  const std::string library = attribute("torch.ops", schema.base_name.substr(0, colons));
  return attribute(attribute(library, schema.base_name.substr(colons + 2)),
                   schema.name.substr(schema.base_name.size() + 1));
}

std::string constant(const std::string& text, BaseType type) {
  if (type == BaseType::Device) return fmt::format("torch.device({})", python_string(text));
  const bool is_attribute =
      type == BaseType::DType || type == BaseType::Layout || type == BaseType::MemoryFormat;
  return is_attribute ? attribute("torch", text) : python_string(text);
}

/// A long one breaks before a method if that is enough, and else at any space.
Lines keyword_lines(const std::string& name, const std::string& value, std::size_t width) {
  const std::string whole = fmt::format("{}={},", name, value);
  if (whole.size() <= width) return {whole};
  const std::size_t method = std::min(whole.find(".as_strided("), whole.size());
  Lines lines = wrapped(whole.substr(0, method), width - 4);
  if (method < whole.size()) lines.push_back(whole.substr(method));
  for (std::size_t i = 1; i < lines.size(); ++i) lines[i].insert(0, 4, ' ');
  return lines;
}

/// `start(items)`, with an item a line if it is long.
std::string bracketed(const std::string& start, const Lines& items) {
  std::string one_line = fmt::format("    {}({})", start, join(items, ", "));
  if (width_of(one_line) <= kLineWidth) return one_line;
  return fmt::format("    {}(\n        {},\n    )", start, join(items, ",\n        "));
}

}  // namespace

CallSource::CallSource(const Call& call, CallNeeds needs) : call_(call), needs_(needs) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Value& value = call.arguments[i];
    const Parameter& parameter = call.schema->arguments[i];
    std::size_t position = 0;
    for_each_item(value, [&](const Value& item) {
      add_variable(i, value.is<Value::List>() ? std::optional(position++) : std::nullopt, item);
    });
    const bool is_option = parameter.keyword_only && parameter.name == "device";
    if (needs.other_device && parameter.type.base == BaseType::Device &&
        (is_option || value.is<std::string>())) {
      device_ = i;
    }
  }
}

void CallSource::add_variable(std::size_t argument, std::optional<std::size_t> item,
                              const Value& value) {
  const Parameter& parameter = call_.schema->arguments[argument];
  const bool is_symbolic = needs_.symints && parameter.type.base == BaseType::SymInt &&
                           !call_.is_default(argument) && value.is<Scalar>() &&
                           value.as<Scalar>().to_int() > 1;
  if (!value.is<TensorSpec>() && !is_symbolic) return;
  std::string name = is_identifier(parameter.name + "_") ? parameter.name : "x";
  if (item) name += fmt::format("_{}", *item);
  const auto is_taken = [&](const Variable& other) { return other.name == name; };
  while (!is_identifier(name) || is_reserved(name) ||
         std::any_of(variables_.begin(), variables_.end(), is_taken)) {
    name += '_';
  }
  variables_.push_back({slot_name(parameter.name, item), name, argument, item});
}

std::string CallSource::variable(const std::string& slot) const {
  for (const Variable& variable : variables_) {
    if (variable.slot == slot) return variable.name;
  }
  return slot;
}

std::string CallSource::inputs(std::string_view function, const Call& call, Source& source) const {
  constexpr std::size_t kIndent = 8;
  std::string entries;
  for (const Variable& variable : variables_) {
    const Value& argument = call.arguments[variable.argument];
    const Value& value = variable.item ? argument.as<Value::List>().at(*variable.item) : argument;
    std::string made;
    if (value.is<TensorSpec>()) {
      TensorSpec tensor = value.as<TensorSpec>();
      if (needs_.on_cpu) tensor.device = Device{};
      const bool is_real = tensor.can_be_allocated() && tensor.device.is_cpu();
      made = is_real ? real_tensor(tensor, source) : fake_tensor(tensor, source);
    } else {
      made = to_python(value.as<Scalar>());
    }
    entries += block(keyword_lines(variable.name, made, kLineWidth - kIndent), kIndent);
  }
  return fmt::format("def {}():\n    return dict({})", function,
                     entries.empty() ? "" : "\n" + entries + "    ");
}

std::string CallSource::expression(const Value& value, const Parameter& parameter,
                                   const std::string& slot) const {
  if (value.is<Value::List>()) {
    std::vector<std::string> items;
    for (const Value& item : value.as<Value::List>()) {
      items.push_back(expression(item, parameter, slot_name(slot, items.size())));
    }
    return "[" + join(items, ", ") + "]";
  }
  const std::string& wanted = value.is<SameAs>() ? value.as<SameAs>().argument : slot;
  for (const Variable& variable : variables_) {
    if (variable.slot == wanted) return variable.name;
  }
  if (value.is<Scalar>()) return to_python(value.as<Scalar>());
  if (value.is<None>()) return "None";
  const BaseType type = parameter.type.base;
  return constant(needs_.on_cpu && type == BaseType::Device ? "cpu" : value.as<std::string>(),
                  type);
}

std::vector<std::string> CallSource::arguments() const {
  std::vector<std::string> positional;
  std::vector<std::string> keywords;
  std::size_t needed_positional = 0;
  for (std::size_t i = 0; i < call_.arguments.size(); ++i) {
    const Parameter& parameter = call_.schema->arguments[i];
    const std::string text =
        i == device_ ? "device" : expression(call_.arguments[i], parameter, parameter.name);
    const bool needed = !call_.is_default(i) || i == device_;
    if (!parameter.keyword_only) {
      positional.push_back(text);
      if (needed) needed_positional = positional.size();
    } else if (needed) {
      keywords.push_back(is_identifier(parameter.name)
                             ? fmt::format("{}={}", parameter.name, text)
                             : fmt::format("**{{{}: {}}}", python_string(parameter.name), text));
    }
  }
  positional.resize(needed_positional);
  positional.insert(positional.end(), keywords.begin(), keywords.end());
  return positional;
}

std::string CallSource::parameters() const {
  std::vector<std::string> names;
  for (const Variable& variable : variables_) names.push_back(variable.name);
  if (needs_.other_operator) names.emplace_back("op=op");
  if (device_) {
    const Parameter& parameter = call_.schema->arguments[*device_];
    names.push_back("device=" + expression(call_.arguments[*device_], parameter, parameter.name));
  }
  const Lines lines = wrapped(join(names, ", "), kLineWidth - 12);
  return join(lines, "\n         ");
}

void CallSource::write(Source& source, const std::optional<Call>& resized) const {
  std::string makers = inputs("inputs", call_, source);
  if (resized) makers += "\n\n\n" + inputs("other_inputs", *resized, source);
  source.use("call", {{"op", operator_expression(*call_.schema)},
                      {"inputs", makers},
                      {"parameters", parameters()},
                      {"call", bracketed("return op", arguments())}});
}

void CallSource::write_run(Source& source) const {
  source.use("run", {{"overrides", needs_.other_operator || device_ ? ", **overrides" : ""}});
}

}  // namespace conform::repro
