#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/scripts.h"
#include "cli/setup.h"
#include "core/error.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/generate/draw.h"
#include "reports/escape.h"
#include "reports/repro/source.h"

namespace conform {
namespace {

constexpr std::string_view kErrors[]{"RuntimeError",        "IndexError", "ValueError",
                                     "NotImplementedError", "TypeError",  "AssertionError"};

/// Up to where the worker may have changed its spacing, or a test's sizes may show.
std::string first_words(const std::string& message) {
  return message.substr(
      0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_ "));
}

/// One case as a SampleInput. The main dtype and the device are the test's to choose.
class SampleWriter {
 public:
  SampleWriter(const Call& call, bool keeps_values) : call_(call), keeps_values_(keeps_values) {
    for (const auto& slot : call.tensors()) {
      if (!main_dtype_ && is_operand(*slot.parameter, *slot.spec)) main_dtype_ = slot.spec->dtype;
    }
  }

  /// With an error, it is an ErrorInput, and has the dtypes of its case.
  std::string write(const std::optional<std::string>& error) {
    if (error) main_dtype_.reset();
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
    std::string text = shared + (error ? "    sample = " : "    yield ") +
                       "SampleInput(\n        " + positional[0] + ",\n";
    positional.erase(positional.begin());
    if (!positional.empty())
      text += fmt::format("        args=({}{}),\n", join(positional, ", "),
                          positional.size() == 1 ? "," : "");
    if (!keywords.empty()) text += fmt::format("        kwargs={{{}}},\n", join(keywords, ", "));
    text += "    )\n";
    if (!error) return text;
    const std::size_t colon = error->find(": ");
    const std::string type = error->substr(0, colon);
    const bool is_built_in = std::ranges::count(kErrors, type) > 0;
    return text +
           fmt::format("    yield ErrorInput(sample, error_type={}, error_regex=re.escape({}))\n",
                       is_built_in ? type : "Exception",
                       python_string(is_built_in ? first_words(error->substr(colon + 2)) : ""));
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

std::string function_for(const std::string& op, const std::vector<std::string>& samples,
                         bool are_errors) {
  std::string name = as_file_name(without_prefix(op, "aten::"));
  if (name.ends_with(".default")) name.resize(name.rfind('.'));
  std::ranges::replace(name, '.', '_');
  if (are_errors) {
    return fmt::format(
        "\n\ndef error_inputs_{}(op_info, device, **kwargs):\n"
        "    make = partial(_make, device=device, requires_grad=False)\n{}",
        name, join(samples, ""));
  }
  return fmt::format(
      "\n\ndef sample_inputs_{}(op_info, device, dtype, requires_grad, **kwargs):\n"
      "    make = partial(_make, device=device, dtype=dtype, requires_grad=requires_grad)\n{}",
      name, join(samples, ""));
}

/// What eager makes of a case.
struct Trial {
  std::optional<std::string> error;
  bool needs_its_values = false;
};

/// Without PyTorch, only the kind of its finding tells.
Trial trial_of(const Call& given, std::optional<Kind> kind, Implementation* eager) {
  if (eager == nullptr) {
    const bool is_refused = kind == Kind::AcceptsInvalid || kind == Kind::Unimplemented;
    return {is_refused ? std::optional("") : std::nullopt, true};
  }
  if (const auto reason = reason_never_called(*given.schema))
    throw InputError("never called: {}", *reason);
  const Call call = on_device(given, {});
  if (largest_tensor(call) > kMaxAllocated) return {};
  const Outcome outcome = eager->run({.call = call, .is_given = true});
  if (outcome.status == Status::Crashed) throw InputError("eager {} on it", outcome.message);
  if (outcome.refused()) return {outcome.message, true};
  // A test's own values are of both signs, and up to 9.
  const auto fails_with = [&](double low, double high) {
    const std::unique_ptr<Choices> choices = random_choices(1);
    const DrawOptions options;
    Draw draw(*choices, options);
    Call other = call;
    for (const auto& slot : other.tensors()) {
      if (is_operand(*slot.parameter, *slot.spec))
        slot.spec->data = draw.tensor_between(slot.spec->dtype, slot.spec->sizes, low, high).data;
    }
    return !eager->run({.call = other}).returned();
  };
  return {std::nullopt, kind == Kind::Value || fails_with(-9, 9) || fails_with(-9, -8) ||
                            fails_with(8, 9) || fails_with(0, 0)};
}

}  // namespace

int run_export(const Options& options, Workbench& workbench) {
  std::vector<std::string> errors;
  const std::vector<StoredCase> cases = load_cases(options.paths, errors);
  set_up_torch(options, {}, workbench);
  const std::unique_ptr<Implementation> eager =
      workbench.has("torch-cpu") ? workbench.make("torch-cpu") : nullptr;
  std::set<std::string> wanted;
  if (!options.ops.empty()) {
    for (const SchemaPtr& schema : select_overloads(options.ops, workbench.catalog()))
      wanted.insert(schema->name);
  }
  std::map<std::pair<std::string, bool>, std::vector<std::string>> samples;
  for (const StoredCase& stored : cases) {
    std::string file;  // which the errors of binding name themselves
    try {
      const Call call = stored.bind(workbench.catalog());
      if (!wanted.empty() && !wanted.contains(call.op())) continue;
      file = stored.path.string() + ": ";
      if (call.schema->program) throw InputError("a program is no sample of one operator");
      const auto [error, needs_its_values] = trial_of(call, stored.file.kind, eager.get());
      const std::string sample = SampleWriter(call, needs_its_values).write(error);
      std::vector<std::string>& of_op = samples[{call.op(), error.has_value()}];
      if (std::ranges::count(of_op, sample) == 0) of_op.push_back(sample);
    } catch (const InputError& error) {
      errors.push_back(file + error.what());
    }
  }
  for (const std::string& error : errors) print_error(error);
  if (samples.empty()) throw InputError("there is no case to export");
  print_output(embedded_text(script_files(), "samples.py.in"));
  for (const auto& [key, of_op] : samples) print_output(function_for(key.first, of_op, key.second));
  return errors.empty() ? kClean : kCouldNotRun;
}

}  // namespace conform
