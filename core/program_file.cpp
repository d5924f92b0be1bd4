// Checks the program of a case file against the schemas.

#include <algorithm>

#include "core/error.h"
#include "core/program.h"
#include "core/text.h"

namespace conform {
namespace {

class ProgramReader {
 public:
  ProgramReader(const CaseFile& file, const Catalog& catalog) : catalog_(catalog) {
    require_at_most(kMostProgramInputs, file.arguments.size(), "inputs");
    for (const auto& [name, value] : file.arguments) {
      if (!value.is<TensorSpec>()) throw InputError("inputs.{}: must be a tensor", name);
      if (const auto named = Named::parse(name); named && !named->is_input)
        throw InputError("inputs.{}: that is the name of a result", name);
      inputs_[name] = Named{true, program.inputs.size()}.text();
      program.inputs.push_back(value.as<TensorSpec>());
    }
  }

  void add(const CaseFile::Step& step) {
    const SchemaPtr schema = catalog_.at(qualified_name(step.op, catalog_));
    if (const auto reason = reason_never_called(*schema))
      throw InputError("never called: {}", *reason);
    // Each name has a stand-in while the types are checked.
    NamedArguments plain = step.arguments;
    NamedArguments named = step.arguments;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const std::optional<std::size_t> index = schema->find(plain[i].first);
      try {
        for_each_item(named[i].second, [&](Value& item) {
          if (index && item.is<SameAs>())
            item = SameAs{resolved(item.as<SameAs>().argument, *schema, *index)};
        });
      } catch (const InputError& error) {
        throw InputError("args.{}: {}", plain[i].first, error.what());
      }
      for_each_item(plain[i].second,
                    [&](Value& item) { item = item.is<SameAs>() ? Value(1) : item; });
    }
    Call call = bind_arguments(schema, plain);
    for (auto& [name, value] : named) {
      bool has_a_name = false;
      for_each_item(value, [&](const Value& item) { has_a_name |= item.is<SameAs>(); });
      if (has_a_name) call[name] = std::move(value);
    }
    program.add(std::move(call));
    require_at_most(kMostProgramInputs, program.inputs.size(), "inputs");
  }

  /// With a parameter, it must be one thing, of a type that the parameter takes.
  std::string resolved(const std::string& name, const Parameter* parameter) const {
    const bool takes_tensors = parameter == nullptr || parameter->type.base == BaseType::Tensor;
    if (inputs_.contains(name) && takes_tensors) return inputs_.at(name);
    const std::optional<Named> named = Named::parse(name);
    if (!inputs_.contains(name) &&
        (!named || named->is_input || named->number >= program.calls.size()))
      throw InputError("'{}' names no input, and no result of an earlier call", name);
    if (!inputs_.contains(name)) {
      const Schema& source = *program.calls[named->number].schema;
      const std::vector<Parameter>& results = source.results;
      const bool is_past_the_end = results.size() > 1 && named->item >= results.size();
      if (results.empty() || is_past_the_end || (named->item && !returns_several(source)))
        throw InputError("{} has no result '{}'", source.name, name);
      if (parameter != nullptr && !named->item && returns_several(source))
        throw InputError("'{0}' is several results: name one, as '{0}[0]'", name);
      if (takes_tensors ||
          results[results.size() > 1 ? *named->item : 0].type.base != BaseType::Tensor)
        return name;
    }
    throw InputError("'{}' is a tensor, which does not fit the type {}", name,
                     parameter->type.text);
  }

  Program program;

 private:
  std::string resolved(const std::string& name, const Schema& schema, std::size_t index) const {
    const bool is_an_earlier_argument =
        !inputs_.contains(name) && !Named::parse(name) && schema.find(name).value_or(index) < index;
    return is_an_earlier_argument ? name : resolved(name, &schema.arguments[index]);
  }

  const Catalog& catalog_;
  std::map<std::string, std::string> inputs_;
};

}  // namespace

Call bind_case(const CaseFile& file, const Catalog& catalog) {
  if (file.calls.empty())
    return bind_arguments(catalog.at(qualified_name(file.op, catalog)), file.arguments);
  ProgramReader reader(file, catalog);
  Program& program = reader.program;
  for (const CaseFile::Step& step : file.calls) {
    try {
      reader.add(step);
    } catch (const InputError& error) {
      throw InputError("calls[{}]: {}", program.calls.size(), error.what());
    }
  }
  try {
    for (const std::string& name : file.outputs.value_or(program.loose_ends()))
      program.outputs.push_back(reader.resolved(name, nullptr));
  } catch (const InputError& error) {
    throw InputError("outputs: {}", error.what());
  }
  return as_call(program, qualified_name(file.op, catalog));
}

}  // namespace conform
