#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/scripts.h"
#include "cli/setup.h"
#include "core/error.h"
#include "core/text.h"
#include "harness/edit/roles.h"
#include "reports/escape.h"
#include "reports/repro/source.h"

namespace conform {
namespace {

/// One case as a SampleInput. The main dtype and the device are the test's to choose.
class SampleWriter {
 public:
  SampleWriter(const Call& call, bool keeps_values) : call_(call), keeps_values_(keeps_values) {
    for (const auto& slot : call.tensors()) {
      if (!main_dtype_ && is_operand(*slot.parameter, *slot.spec)) main_dtype_ = slot.spec->dtype;
    }
  }

  std::string write() const {
    std::string shared;
    std::vector<std::string> positional;
    std::vector<std::string> keywords;
    std::size_t given = 1;
    for (std::size_t i = 0; i < call_.arguments.size(); ++i) {
      const Parameter& parameter = call_.schema->arguments[i];
      // An OpInfo's tests make their own `out`.
      if (parameter.is_out()) continue;
      std::string text = expression(call_.arguments[i], parameter);
      if (call_.parameters_of(parameter.name).size() > 1) {
        shared += fmt::format("    same_{} = {}\n", parameter.name,
                              std::exchange(text, "same_" + parameter.name));
      }
      if (!parameter.keyword_only) positional.push_back(text);
      if (!parameter.keyword_only && !call_.is_default(i)) given = positional.size();
      if (parameter.keyword_only && !call_.is_default(i))
        keywords.push_back(python_string(parameter.name) + ": " + text);
    }
    positional.resize(given, "None");
    std::string text = shared + "    yield SampleInput(\n        " + positional[0] + ",\n";
    positional.erase(positional.begin());
    if (!positional.empty())
      text += fmt::format("        args=({}{}),\n", join(positional, ", "),
                          positional.size() == 1 ? "," : "");
    if (!keywords.empty()) text += fmt::format("        kwargs={{{}}},\n", join(keywords, ", "));
    return text + "    )\n";
  }

 private:
  std::string expression(const Value& value, const Parameter& parameter) const {
    if (value.is<None>()) return "None";
    if (value.is<Scalar>()) return to_python(value.as<Scalar>());
    if (value.is<SameAs>()) return "same_" + value.as<SameAs>().argument;
    if (value.is<TensorSpec>()) return tensor(value.as<TensorSpec>(), parameter);
    if (value.is<Value::List>()) {
      std::vector<std::string> items;
      for (const Value& item : value.as<Value::List>())
        items.push_back(expression(item, parameter));
      return "[" + join(items, ", ") + "]";
    }
    if (parameter.type.base == BaseType::Device) return "device";
    const std::string& word = value.as<std::string>();
    return parameter.type.base == BaseType::String ? python_string(word)
                                                   : repro::attribute("torch", word);
  }

  std::string tensor(const TensorSpec& spec, const Parameter& parameter) const {
    std::string text = "make(" + to_string(spec.sizes);
    if (!spec.has_plain_layout()) text += ", strides=" + to_string(spec.strides);
    if (spec.offset != 0) text += fmt::format(", offset={}", spec.offset);
    const bool is_data = is_operand(parameter, spec);
    if (!is_data || spec.dtype != main_dtype_)
      text += fmt::format(", dtype=torch.{}", name(spec.dtype));
    const auto* fill = std::get_if<TensorSpec::Fill>(&spec.data);
    if (fill != nullptr && (!is_data || keeps_values_))
      return text + ", values=" + to_python(fill->value) + ")";
    if ((is_data && !keeps_values_) || spec.numel() == 0 || !spec.can_be_allocated())
      return text + ")";
    std::vector<std::string> values;
    for (const Scalar& element : spec.elements()) values.push_back(to_python(element));
    return text + ", values=[" + join(values, ", ") + "])";
  }

  const Call& call_;
  bool keeps_values_;
  std::optional<DType> main_dtype_;
};

std::string function_for(const std::string& op, const std::vector<std::string>& samples) {
  std::string name = as_file_name(without_prefix(op, "aten::"));
  if (name.ends_with(".default")) name.resize(name.rfind('.'));
  std::ranges::replace(name, '.', '_');
  return fmt::format(
      "\n\ndef sample_inputs_{}(op_info, device, dtype, requires_grad, **kwargs):\n"
      "    make = partial(_make, device=device, dtype=dtype, requires_grad=requires_grad)\n{}",
      name, join(samples, ""));
}

}  // namespace

int run_export(const Options& options, Workbench& workbench) {
  std::vector<std::string> errors;
  const std::vector<StoredCase> cases = load_cases(options.paths, errors);
  const auto is_bundled = [](const StoredCase& one) {
    return Catalog::bundled().find(qualified_name(one.file.op, Catalog::bundled())) != nullptr;
  };
  if (!std::ranges::all_of(cases, is_bundled)) set_up_torch(options, {}, workbench);
  std::set<std::string> wanted;
  if (!options.ops.empty()) {
    for (const SchemaPtr& schema : select_overloads(options.ops, workbench.catalog()))
      wanted.insert(schema->name);
  }
  std::map<std::string, std::vector<std::string>> samples;
  for (const StoredCase& stored : cases) {
    try {
      const Call call = stored.bind(workbench.catalog());
      if (!wanted.empty() && !wanted.contains(call.op())) continue;
      const std::string sample = SampleWriter(call, stored.file.kind == Kind::Value).write();
      if (std::ranges::count(samples[call.op()], sample) == 0) samples[call.op()].push_back(sample);
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  for (const std::string& error : errors) print_error(error);
  if (samples.empty()) throw InputError("there is no case to export");
  print_output(embedded_text(script_files(), "samples.py.in"));
  for (const auto& [op, of_op] : samples) print_output(function_for(op, of_op));
  return errors.empty() ? kClean : kCouldNotRun;
}

}  // namespace conform
