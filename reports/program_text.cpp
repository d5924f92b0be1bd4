#include "reports/program_text.h"

#include <fmt/core.h>

#include <map>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/repro/source.h"

namespace conform {
namespace {

/// Tracers follow a size through these, and not through the operators of those names.
const std::map<std::string, std::string> kArithmetic{
    {"aten::add.int", "{} + {}"},       {"aten::sub.int", "{} - {}"},
    {"aten::mul.int", "{} * {}"},       {"aten::floordiv.int", "{} // {}"},
    {"aten::remainder.int", "{} % {}"}, {"aten::Float.int", "torch.sym_float({})"}};

std::string step_text(const Call& call, const std::string& prefix) {
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    // Some, such as `self` and `from`, cannot be passed by name.
    bool is_needed = !call.is_default(i);
    for (std::size_t j = i; !parameter.keyword_only && j < call.arguments.size(); ++j)
      is_needed |= !call.schema->arguments[j].keyword_only && !call.is_default(j);
    if (!is_needed) continue;
    const std::string text = constant_source(call.arguments[i], parameter.type.base);
    arguments.push_back(!parameter.keyword_only ? text
                        : repro::is_identifier(parameter.name)
                            ? parameter.name + "=" + text
                            : fmt::format("**{{{}: {}}}", python_string(parameter.name), text));
  }
  if (const auto found = kArithmetic.find(call.op()); found != kArithmetic.end()) {
    arguments.resize(2);
    return fmt::format(fmt::runtime(found->second), arguments[0], arguments[1]);
  }
  const std::string function = repro::operator_source(*call.schema);
  return fmt::format("{}{}({})", function.starts_with("torch.ops.") ? prefix : "",
                     without_prefix(function, "torch.ops."), join(arguments, ", "));
}

std::string definition(const Program& program, const std::vector<std::string>& parameters) {
  return fmt::format("def {}({}):\n    {}", kProgramFunction, join(parameters, ", "),
                     join(program_statements(program, "torch.ops."), "\n    "));
}

}  // namespace

std::string constant_source(const Value& value, BaseType type) {
  if (value.is<None>()) return "None";
  if (value.is<Scalar>()) return to_python(value.as<Scalar>());
  if (value.is<SameAs>()) return value.as<SameAs>().argument;
  if (value.is<Value::List>()) {
    std::vector<std::string> items;
    for (const Value& item : value.as<Value::List>()) items.push_back(constant_source(item, type));
    return "[" + join(items, ", ") + "]";
  }
  const std::string& text = value.as<std::string>();
  if (type == BaseType::Device) return fmt::format("torch.device({})", python_string(text));
  const bool is_attribute =
      type == BaseType::DType || type == BaseType::Layout || type == BaseType::MemoryFormat;
  return is_attribute ? repro::attribute("torch", text) : python_string(text);
}

Lines program_statements(const Program& program, const std::string& prefix) {
  Lines lines;
  for (const Call& call : program.calls)
    lines.push_back(Named{false, lines.size()}.text() + " = " + step_text(call, prefix));
  lines.push_back("return [" + join(program.outputs, ", ") + "]");
  return lines;
}

std::string program_as_function(const Call& program) {
  std::vector<std::string> names;
  for (const auto& slot : program.tensors()) names.push_back(slot.name);
  return definition(program_of(program), names);
}

std::string program_as_operator(const Schema& schema) {
  std::vector<std::string> names;
  for (const Parameter& parameter : schema.arguments) names.push_back(parameter.name);
  return fmt::format("{0}\n\n\n{1}._schema = torch._C.parse_schema({2})\n{1}.namespace = \"aten\"",
                     definition(*schema.program, names), kProgramFunction,
                     python_string(schema.text));
}

}  // namespace conform
