#include "reports/repro/call_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/layout.h"
#include "reports/program_text.h"
#include "reports/repro/tensor_source.h"

namespace conform::repro {
namespace {

std::string slot_name(const std::string& argument, std::optional<std::size_t> item) {
  return item ? fmt::format("{}[{}]", argument, *item) : argument;
}

/// The names that the body of `call()` needs for itself.
bool is_reserved(std::string_view name) {
  return name == "op" || name == "torch" || name == "float" || name == "complex" ||
         name == "getattr" || name == "tree_leaves";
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

CallSource::CallSource(const Call& call, bool symints, bool has_data)
    : call_(call), symints_(symints), has_data_(has_data) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Value& value = call.arguments[i];
    std::size_t position = 0;
    for_each_item(value, [&](const Value& item) {
      add_variable(i, value.is<Value::List>() ? std::optional(position++) : std::nullopt, item);
    });
  }
}

void CallSource::add_variable(std::size_t argument, std::optional<std::size_t> item,
                              const Value& value) {
  const Parameter& parameter = call_.schema->arguments[argument];
  const bool is_symbolic = symints_ && parameter.type.base == BaseType::SymInt &&
                           !call_.is_default(argument) && value.is<Scalar>();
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

void CallSource::write_inputs(std::string_view function, const Call& call, Source& source) const {
  constexpr std::size_t kIndent = 8;
  std::string entries;
  for (const Variable& variable : variables_) {
    const Value& value = value_of(variable, call);
    std::string made;
    if (value.is<TensorSpec>()) {
      const auto& tensor = value.as<TensorSpec>();
      const bool is_real = (has_data_ || tensor.can_be_allocated()) && tensor.device.is_cpu();
      made = is_real ? real_tensor(tensor, source) : fake_tensor(tensor, source);
      if (has_data_ && !is_real) {
        source.quote(*PythonModule::find("devices"), "moved");
        made = fmt::format("moved({}, \"{}\")", real_tensor(tensor, source), name(tensor.device));
      }
    } else {
      made = to_python(value.as<Scalar>());
    }
    entries += block(keyword_lines(variable.name, made, kLineWidth - kIndent), kIndent);
  }
  source.add(fmt::format("def {}():\n    return dict({})", function,
                         entries.empty() ? "" : "\n" + entries + "    "));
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
  return constant_source(value, parameter.type.base);
}

std::vector<std::string> CallSource::arguments() const {
  std::vector<std::string> positional;
  std::vector<std::string> keywords;
  std::size_t needed_positional = 0;
  for (std::size_t i = 0; i < call_.arguments.size(); ++i) {
    const Parameter& parameter = call_.schema->arguments[i];
    const std::string text = expression(call_.arguments[i], parameter, parameter.name);
    const bool needed = !call_.is_default(i);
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

std::string CallSource::set_up() const {
  if (call_.schema->program) return program_as_operator(*call_.schema);
  return call_.op().starts_with("aten::_nnpack_") ? "torch.ops.aten._nnpack_available()" : "";
}

std::string CallSource::operator_expression() const {
  return call_.schema->program ? std::string(kProgramFunction) : operator_source(*call_.schema);
}

std::string CallSource::call_expression(const std::string& function) const {
  std::vector<std::string> given = arguments();
  const std::string_view method = without_prefix(function, "torch.Tensor.");
  if (method == function) return fmt::format("{}({})", function, join(given, ", "));
  return fmt::format("{}.{}({})", given.at(0), method,
                     join({given.begin() + 1, given.end()}, ", "));
}

std::vector<std::string> CallSource::variables() const {
  std::vector<std::string> names;
  for (const Variable& variable : variables_) names.push_back(variable.name);
  return names;
}

const Value& CallSource::value_of(const Variable& variable, const Call& call) {
  const Value& argument = call.arguments[variable.argument];
  return variable.item ? argument.as<Value::List>().at(*variable.item) : argument;
}

void CallSource::write_brief_inputs(std::string_view function, const Call& call,
                                    Source& source) const {
  constexpr std::size_t kMostLines = 6;
  const std::size_t on_a_line = (variables_.size() + kMostLines - 1) / kMostLines;
  std::string items;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const Value& value = value_of(variables_[i], call);
    if (i > 0) items += i % on_a_line == 0 ? ",\n            " : ", ";
    items += value.is<TensorSpec>() ? brief_tensor(value.as<TensorSpec>(), source)
                                    : to_python(value.as<Scalar>());
  }
  source.add(fmt::format("def {}():\n    return ({}{})", function, items,
                         variables_.size() == 1 ? "," : ""));
}

void CallSource::write_call(std::string_view function, Source& source) const {
  std::vector<std::string> names = variables();
  names.insert(names.begin(), "op");
  source.add(fmt::format("def {}({}):\n{}", function,
                         join(wrapped(join(names, ", "), kLineWidth - 16), "\n         "),
                         bracketed("return op", arguments())));
}

}  // namespace conform::repro
