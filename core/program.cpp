#include "core/program.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

bool is_constant(const Value& value) {
  bool holds_a_name = value.is<None>();
  for_each_item(value,
                [&](const Value& item) { holds_a_name |= item.is<SameAs>() || item.is<None>(); });
  return !holds_a_name;
}

std::string declaration_of(const Parameter& parameter, const std::string& name) {
  std::string type = parameter.type.text;
  if (parameter.type.optional) type.pop_back();
  if (parameter.type.base == BaseType::DType)
    type = parameter.type.list ? "ScalarType[]" : "ScalarType";
  // A number in the place of a tensor.
  if (parameter.type.base == BaseType::Tensor) type = parameter.type.list ? "Scalar[]" : "Scalar";
  return type + " " + name;
}

bool writes_to(const Program& program, const std::string& input) {
  return std::ranges::any_of(program.calls, [&](const Call& call) {
    bool writes = false;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      for_each_item(call.arguments[i], [&](const Value& item) {
        writes |= call.schema->arguments[i].written && item.is<SameAs>() &&
                  program.storage_of(item.as<SameAs>().argument) == input;
      });
    }
    return writes;
  });
}

/// An input has the role of the first argument that it is passed as.
void attach(Program body, const std::string& op, Schema& schema) {
  for (Parameter& own : schema.arguments) {
    const auto first_use = [&]() -> const Parameter* {
      for (const Call& call : body.calls) {
        for (std::size_t i = 0; i < call.arguments.size(); ++i) {
          if (call.arguments[i] == SameAs{own.name}) return &call.schema->arguments[i];
        }
      }
      return nullptr;
    };
    if (const Parameter* parameter = first_use()) own.words = parameter->words;
  }
  schema.name = op;
  schema.base_name = op.substr(0, op.find('.'));
  std::string text = join(body.outputs, " ");
  for (const Call& call : body.calls)
    text += call.op() + dump_json(arguments_to_json(named_arguments(call)));
  schema.program_digest = stable_hash(text);
  schema.program = std::make_shared<const Program>(std::move(body));
}

}  // namespace

std::optional<Named> Named::parse(std::string_view name) {
  if (!name.starts_with('x') && !name.starts_with('r')) return std::nullopt;
  Named named{name[0] == 'x'};
  const char* end = name.data() + name.size();
  const char* rest = std::from_chars(name.data() + 1, end, named.number).ptr;
  if (rest != end && !named.is_input) std::from_chars(rest + 1, end, named.item.emplace());
  return named.text() == name ? std::optional(named) : std::nullopt;
}

std::string Named::text() const {
  const std::string name = (is_input ? "x" : "r") + std::to_string(number);
  return item ? item_name(name, *item) : name;
}

void for_each_use(Call& call, const std::function<void(Value&)>& visit) {
  for (Value& argument : call.arguments) {
    for_each_item(argument, [&](Value& item) {
      if (item.is<SameAs>()) visit(item);
    });
  }
}

std::vector<std::string> uses_of(const Call& call) {
  std::vector<std::string> names;
  for (const Value& argument : call.arguments) {
    for_each_item(argument, [&](const Value& item) {
      if (item.is<SameAs>()) names.push_back(item.as<SameAs>().argument);
    });
  }
  return names;
}

bool returns_several(const Schema& schema) {
  return schema.results.size() > 1 || (schema.results.size() == 1 && schema.results[0].type.list);
}

void Program::add(Call call) {
  for (Value& argument : call.arguments) {
    for_each_item(argument, [&](Value& item) {
      if (item.is<SameAs>() && call.schema->find(item.as<SameAs>().argument) &&
          !Named::parse(item.as<SameAs>().argument))
        item = Value(call[item.as<SameAs>().argument]);
      if (!item.is<TensorSpec>()) return;
      inputs.push_back(item.as<TensorSpec>());
      item = SameAs{Named{true, inputs.size() - 1}.text()};
    });
  }
  calls.push_back(std::move(call));
}

std::string Program::storage_of(const std::string& name) const {
  const std::optional<Named> named = Named::parse(name);
  if (!named || named->is_input) return name;
  const Call& call = calls.at(named->number);
  const std::vector<Parameter>& results = call.schema->results;
  const std::string& set =
      results.at(std::min(named->item.value_or(0), results.size() - 1)).alias_set;
  for (std::size_t i = 0; i < call.arguments.size() && !set.empty(); ++i) {
    if (call.schema->arguments[i].alias_set == set && call.arguments[i].is<SameAs>())
      return storage_of(call.arguments[i].as<SameAs>().argument);
  }
  return name;
}

std::vector<std::string> Program::loose_ends() const {
  std::set<std::size_t> used;
  for (const Call& call : calls) {
    for (const std::string& name : uses_of(call)) {
      if (const auto named = Named::parse(name); named && !named->is_input)
        used.insert(named->number);
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!used.contains(i) && !calls[i].schema->results.empty())
      names.push_back(Named{false, i}.text());
  }
  return names;
}

void Program::prune() {
  std::set<std::pair<bool, std::size_t>> needed;
  const auto need = [&](const std::string& name) {
    const Named named = Named::parse(name).value();
    needed.emplace(named.is_input, named.number);
  };
  std::ranges::for_each(outputs, need);
  for (std::size_t i = calls.size(); i-- > 0;) {
    if (std::ranges::any_of(calls[i].schema->arguments, &Parameter::written))
      needed.emplace(false, i);
    if (needed.contains({false, i})) std::ranges::for_each(uses_of(calls[i]), need);
  }
  const auto renumber = [&](std::string& name) {
    Named named = Named::parse(name).value();
    named.number = std::distance(needed.lower_bound({named.is_input, 0}),
                                 needed.find({named.is_input, named.number}));
    name = named.text();
  };
  Program kept{.outputs = outputs};
  for (const auto& [is_input, number] : needed) {
    if (is_input) {
      kept.inputs.push_back(inputs[number]);
    } else {
      for_each_use(kept.calls.emplace_back(calls[number]),
                   [&](Value& use) { renumber(use.as<SameAs>().argument); });
    }
  }
  std::ranges::for_each(kept.outputs, renumber);
  *this = std::move(kept);
}

Call as_call(const Program& program, const std::string& op) {
  Program body{{}, program.calls, program.outputs};
  Call flat;
  std::vector<std::string> declarations;
  for (const TensorSpec& input : program.inputs) {
    const std::string name = Named{true, flat.arguments.size()}.text();
    declarations.push_back(writes_to(program, name) ? fmt::format("Tensor({0}!) {0}", name)
                                                    : "Tensor " + name);
    flat.arguments.emplace_back(input);
  }
  for (std::size_t number = 0; number < body.calls.size(); ++number) {
    Call& call = body.calls[number];
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      if (call.is_default(i) || !is_constant(call.arguments[i])) continue;
      const Parameter& parameter = call.schema->arguments[i];
      const std::string name = fmt::format("{}_{}", parameter.name, number);
      declarations.push_back(declaration_of(parameter, name));
      flat.arguments.push_back(std::exchange(call.arguments[i], SameAs{name}));
    }
  }
  Schema schema =
      parse_schema(fmt::format("conform::program({}) -> Tensor[]", join(declarations, ", ")));
  const bool has_op = std::ranges::count(program.calls, op, &Call::op) > 0;
  attach(std::move(body), has_op ? op : program.calls.back().op(), schema);
  flat.schema = std::make_shared<const Schema>(std::move(schema));
  return flat;
}

Program program_of(const Call& call) {
  Program program;
  if (!call.schema->program) {
    program.add(call);
    program.outputs = program.loose_ends();
    return program;
  }
  program = *call.schema->program;
  for (const auto& slot : call.tensors()) program.inputs.push_back(*slot.spec);
  for (Call& one : program.calls) {
    for (Value& argument : one.arguments) {
      if (argument.is<SameAs>() && !Named::parse(argument.as<SameAs>().argument))
        argument = call[argument.as<SameAs>().argument];
    }
  }
  return program;
}

Call only_call(const Program& program) {
  Call call = program.calls.at(0);
  std::map<std::string, std::string> first_uses;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const bool is_whole = call.arguments[i].is<SameAs>();
    for_each_item(call.arguments[i], [&](Value& item) {
      if (!item.is<SameAs>()) return;
      const std::string name = item.as<SameAs>().argument;
      item = first_uses.contains(name) ? Value(SameAs{first_uses[name]})
                                       : program.inputs.at(Named::parse(name).value().number);
      if (is_whole) first_uses.try_emplace(name, call.schema->arguments[i].name);
    });
  }
  return call;
}

std::size_t count_of_calls(const Call& call) {
  return call.schema->program ? call.schema->program->calls.size() : 1;
}

Json body_to_json(const Schema& schema) {
  Json json{{"op", schema.name}, {"outputs", schema.program->outputs}};
  for (const Call& call : schema.program->calls)
    json["calls"].push_back(
        Json::array({schema_to_json(*call.schema), arguments_to_json(named_arguments(call))}));
  return json;
}

void add_body(const Json& json, Schema& schema) {
  Program body{.outputs = json.at("outputs")};
  // These go into scripts.
  const auto require_known = [&](const std::string& name) {
    const std::optional<Named> named = Named::parse(name);
    const bool is_result = named && !named->is_input;
    if (is_result ? named->number >= body.calls.size() ||
                        body.calls[named->number].schema->results.empty()
                  : !schema.find(name) ||
                        name.find_first_not_of(
                            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") !=
                            name.npos)
      throw InputError("'{}' names nothing in its program", name);
  };
  for (const Parameter& parameter : schema.arguments) require_known(parameter.name);
  require_at_most(kMostCalls, json.at("calls").size(), "calls");
  for (const Json& one : json.at("calls")) {
    Call call =
        Call::with_defaults(schema_from_json(Json::array({one.at(0).at(0), one.at(0).at(1)})));
    for (auto& [name, value] : arguments_from_json(one.at(1))) call[name] = std::move(value);
    std::ranges::for_each(uses_of(call), require_known);
    body.calls.push_back(std::move(call));
  }
  std::ranges::for_each(body.outputs, require_known);
  if (body.calls.empty()) throw InputError("a program has no calls");
  attach(std::move(body), json.at("op"), schema);
}

}  // namespace conform
