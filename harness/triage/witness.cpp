#include "harness/triage/witness.h"

#include <algorithm>
#include <functional>

#include "core/case_file.h"
#include "core/error.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

constexpr std::size_t kMostPassingCalls = 1000;

std::string checked_arguments(const Json& json) {
  if (json.contains(kProgramKey)) {
    parse_case_file(dump_json(json[kProgramKey]));
  } else {
    arguments_from_json(json);
  }
  return dump_json(json);
}

bool could_pass_for(const Finding& finding, const PassedCall& passed) {
  try {
    const Call call = bind_arguments(finding.evidence.call.schema,
                                     arguments_from_json(Json::parse(passed.arguments)));
    return has_all(traits_of(call), finding.needs) && largest_tensor(call) > 1;
  } catch (const InputError&) {
    return false;  // a program, or a call of another release
  }
}

/// Those that no trait stands for, and that a case does not have by chance.
std::vector<std::string> telling_oddities(const Finding& finding) {
  if (!finding.diagnosis || severity(finding.kind()) != Severity::High) return {};
  std::vector<std::string> oddities = finding.diagnosis->oddities;
  std::erase_if(oddities, [](const std::string& one) {
    return one != "empty-list" && one != "high-rank" && one != "garbage";
  });
  return oddities;
}

}  // namespace

std::vector<std::string> needs_field(const Json& object) {
  std::vector<std::string> needs = strings_field(object, "needs");
  for (const std::string& need : needs) {
    if (!is_trait(need)) throw InputError("unknown need '{}' (see docs/known-lists.md)", need);
  }
  return needs;
}

std::vector<std::string> calls_field(const Json& object, const std::string& key) {
  std::vector<std::string> calls;
  if (!object.contains(key)) return calls;
  if (!object[key].is_array()) throw InputError("'{}' must be a list of 'args'", key);
  require_at_most(kMostPassingCalls, object[key].size(), "calls in '" + key + "'");
  for (const Json& call : object[key]) calls.push_back(checked_arguments(call));
  return calls;
}

Likeness likeness_of(const Witness& witness, const Finding& finding) {
  if (witness.mismatch.kind != finding.kind()) return Likeness::None;
  // What comes from code that has not changed since is no new bug, whatever its case needs.
  const bool is_same_code = !witness.code.empty() && finding.origin() != nullptr &&
                            finding.origin()->code == witness.code;
  if (witness.op != finding.op())
    return is_same_code && witness.group == finding.group() ? Likeness::SameGroup : Likeness::None;
  // A decomposition and a meta kernel can be wrong alike, and are two pieces of code.
  const auto is_decomposed = [](const Pair& pair) { return pair.subject == "torch-decomp"; };
  if (!is_same_code && is_decomposed(witness.pair) != is_decomposed(finding.pair) &&
      witness.group != finding.group())
    return Likeness::None;
  if (!is_same_code && (witness.mismatch.symptom != finding.evidence.mismatch.symptom ||
                        !has_all(traits_of(finding.evidence), witness.needs)))
    return Likeness::None;
  return witness.pair == finding.pair ? Likeness::SamePair : Likeness::SameOverload;
}

std::optional<std::string> oddity_outgrown(const Witness& witness, const Finding& finding) {
  if (finding.origin() == nullptr || finding.origin()->code == witness.code) return std::nullopt;
  for (const std::string& oddity : witness.oddities) {
    if (std::ranges::count(finding.diagnosis->oddities, oddity) == 0) return oddity;
  }
  return std::nullopt;
}

std::string wrong_sizes(const Evidence& evidence) {
  if (!evidence.call.schema->is_custom() || evidence.mismatch.kind != Kind::Size) return {};
  Json sizes = Json::array();
  for (const Result& result : evidence.subject.results) {
    if (const auto* tensor = std::get_if<TensorResult>(&result)) sizes.push_back(tensor->sizes);
  }
  return dump_json(sizes);
}

Witness witness_for(const Finding& finding, const std::vector<PassedCall>& passed) {
  constexpr std::size_t kMostKept = 40;
  const Evidence& evidence = finding.evidence;
  Witness witness{.op = finding.op(),
                  .pair = finding.pair,
                  .mode = evidence.mode.name,
                  .mismatch = evidence.mismatch,
                  .needs = finding.needs,
                  .oddities = telling_oddities(finding),
                  .arguments = arguments_text(evidence.call),
                  .gives = wrong_sizes(evidence),
                  .is_unsteady = evidence.intermittent || evidence.is_hang(),
                  .group = finding.group(),
                  .code = finding.origin() != nullptr ? finding.origin()->code : "",
                  .examples = finding.outline.examples,
                  .passing = finding.outline.passing};
  for (const Call& call : evidence.earlier) witness.earlier.push_back(arguments_text(call));
  // A new bug can hide behind the old one only in calls that have its needs.
  std::vector<PassedCall> nearest_first;
  std::ranges::copy_if(passed, std::back_inserter(nearest_first),
                       std::bind_front(could_pass_for, std::cref(finding)));
  nearest_first.insert(nearest_first.end(), passed.begin(), passed.end());
  for (const PassedCall& call : nearest_first) {
    if (witness.passing.size() < kMostKept && std::ranges::count(call.modes, witness.mode) > 0 &&
        std::ranges::count(witness.passing, call.arguments) == 0)
      witness.passing.push_back(call.arguments);
  }
  return witness;
}

Json witness_to_json(const Witness& witness) {
  Json json{{"op", witness.op},
            {"subject", witness.pair.subject},
            {"reference", witness.pair.reference},
            {"kind", name(witness.mismatch.kind)},
            {"symptom", witness.mismatch.symptom},
            {"needs", witness.needs},
            {"group", witness.group}};
  if (witness.mismatch.place.result.value_or(0) > 0)
    json["result"] = *witness.mismatch.place.result;
  if (!witness.oddities.empty()) json["oddities"] = witness.oddities;
  if (!witness.mode.empty()) json["mode"] = witness.mode;
  if (!witness.code.empty()) json["code"] = witness.code;
  if (!witness.gives.empty()) json["gives"] = witness.gives;
  if (witness.is_unsteady) json["unsteady"] = true;
  if (!witness.examples.empty()) json["examples"] = witness.examples;
  for (const std::string& call : witness.earlier) json["after"].push_back(Json::parse(call));
  json["args"] = Json::parse(witness.arguments);
  for (const std::string& call : witness.passing) json["passing"].push_back(Json::parse(call));
  return json;
}

Witness witness_from_json(const Json& json) {
  require_keys_among(json, {"op", "subject", "reference", "kind", "symptom", "needs", "oddities",
                            "group", "result", "mode", "code", "gives", "unsteady", "examples",
                            "after", "args", "passing"});
  for (const char* key : {"op", "subject", "reference", "kind", "symptom", "args"}) {
    if (!json.contains(key)) throw InputError("a witness needs '{}'", key);
  }
  const Json result = json.value("result", Json(0U));
  if (!result.is_number_unsigned()) throw InputError("'result' must be a whole number");
  const auto text = [&](const char* key) { return string_field(json, key).value_or(""); };
  const std::vector<std::string> examples = strings_field(json, "examples");
  return {.op = text("op"),
          .pair = {text("subject"), text("reference")},
          .mode = text("mode"),
          .mismatch = {.kind = parse_kind(text("kind")),
                       .symptom = text("symptom"),
                       .place = {.result = result.get<std::size_t>()}},
          .needs = needs_field(json),
          .oddities = strings_field(json, "oddities"),
          .arguments = checked_arguments(json["args"]),
          .earlier = calls_field(json, "after"),
          .gives = text("gives"),
          .is_unsteady = flag_field(json, "unsteady"),
          .group = text("group"),
          .code = text("code"),
          .examples = {examples.begin(), examples.end()},
          .passing = calls_field(json, "passing")};
}

}  // namespace conform
