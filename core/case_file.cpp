#include "core/case_file.h"

#include "core/error.h"
#include "core/json.h"
#include "core/program.h"
#include "core/text.h"

namespace conform {
namespace {

constexpr int kCaseFormat = 1;

/// On one line, with a space after each comma and colon.
std::string spaced(const Json& json) {
  if (!json.is_structured()) return dump_json(json);
  std::vector<std::string> pieces;
  for (const auto& item : json.items()) {
    pieces.push_back((json.is_object() ? dump_json(item.key()) + ": " : "") + spaced(item.value()));
  }
  return json.is_object() ? "{" + join(pieces, ", ") + "}" : "[" + join(pieces, ", ") + "]";
}

CaseFile::Step step_in(const Json& json) {
  const std::optional<std::string> op = string_field(json, "op");
  if (!op || !json.contains("args")) throw InputError("a case needs 'op' and 'args'");
  return {*op, arguments_from_json(json["args"])};
}

CaseFile call_in(const Json& json) {
  require_keys_among(
      json, {"format", "op", "args", "subject", "reference", "kind", "source", "note", "after"});
  auto [op, arguments] = step_in(json);
  return {std::move(op), std::move(arguments)};
}

CaseFile program_in(const Json& json) {
  require_keys_among(json, {"format", "op", "inputs", "calls", "outputs", "subject", "reference",
                            "kind", "source", "note"});
  if (!json["calls"].is_array() || json["calls"].empty())
    throw InputError("'calls' must be a list of one or more");
  require_at_most(kMostCalls, json["calls"].size(), "calls");
  CaseFile file;
  std::string place = "inputs";
  try {
    file.arguments = arguments_from_json(json.value("inputs", Json::object()));
    for (const Json& call : json["calls"]) {
      place = fmt::format("calls[{}]", file.calls.size());
      require_keys_among(call, {"op", "args"});
      file.calls.push_back(step_in(call));
    }
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
  file.op = string_field(json, "op").value_or(file.calls.back().op);
  if (json.contains("outputs")) file.outputs = strings_field(json, "outputs");
  return file;
}

}  // namespace

CaseFile parse_case_file(std::string_view text) {
  const Json json = parse_json(text);
  require_format(json, kCaseFormat);
  CaseFile file = json.contains("calls") ? program_in(json) : call_in(json);
  file.subject = string_field(json, "subject");
  file.reference = string_field(json, "reference");
  file.source = text_field(json, "source");
  file.note = text_field(json, "note");
  if (const auto kind = string_field(json, "kind")) file.kind = parse_kind(*kind);
  const Json earlier = json.value("after", Json::array());
  if (!earlier.is_array() || earlier.size() > kMostEarlierCalls)
    throw InputError("'after' must be a list of at most {} 'args'", kMostEarlierCalls);
  for (const Json& arguments : earlier) file.earlier.push_back(arguments_from_json(arguments));
  return file;
}

std::string to_text(const CaseFile& file) {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : file.arguments) {
    arguments.push_back(fmt::format("\n    {}: {}", dump_json(name), spaced(value_to_json(value))));
  }
  std::string text =
      fmt::format("{{\n  \"format\": {},\n  \"op\": {},\n  \"{}\": {{{}\n  }}", kCaseFormat,
                  dump_json(file.op), file.calls.empty() ? "args" : "inputs", join(arguments, ","));
  std::vector<std::string> calls;
  for (const auto& [op, given] : file.calls)
    calls.push_back("\n    " + spaced({{"op", op}, {"args", arguments_to_json(given)}}));
  if (!calls.empty()) text += fmt::format(",\n  \"calls\": [{}\n  ]", join(calls, ","));
  if (file.outputs) text += ",\n  \"outputs\": " + spaced(*file.outputs);
  const auto add = [&](std::string_view key, const std::optional<std::string>& value) {
    if (value) text += fmt::format(",\n  \"{}\": {}", key, dump_json(*value));
  };
  std::vector<std::string> earlier;
  for (const NamedArguments& one : file.earlier)
    earlier.push_back("\n    " + spaced(arguments_to_json(one)));
  if (!earlier.empty()) text += fmt::format(",\n  \"after\": [{}\n  ]", join(earlier, ","));
  add("subject", file.subject);
  add("reference", file.reference);
  if (file.kind) add("kind", std::string(name(*file.kind)));
  add("source", file.source);
  add("note", file.note);
  return text + "\n}\n";
}

CaseFile case_file_of(const Call& call) {
  if (!call.schema->program) return {.op = call.op(), .arguments = named_arguments(call)};
  const Program program = program_of(call);
  CaseFile file{.op = call.op(), .outputs = program.outputs};
  for (const auto& slot : call.tensors()) file.arguments.emplace_back(slot.name, *slot.spec);
  for (const Call& one : program.calls) file.calls.push_back({one.op(), named_arguments(one)});
  return file;
}

CaseFile case_file_of(const Finding& finding) {
  CaseFile file = case_file_of(spell_out_values(finding.evidence.call));
  file.subject = finding.pair.subject;
  file.reference = finding.pair.reference;
  file.kind = finding.kind();
  for (const Call& call : finding.evidence.earlier)
    file.earlier.push_back(named_arguments(spell_out_values(call)));
  return file;
}

Call spell_out_values(Call call) {
  for (const auto& slot : call.tensors()) {
    if (slot.spec->numel() <= kMaxSpelledOut && slot.spec->can_be_allocated()) {
      slot.spec->data = slot.spec->elements();
    }
  }
  return call;
}

}  // namespace conform
