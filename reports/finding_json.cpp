#include "reports/finding_json.h"

#include "core/error.h"

namespace conform {
namespace {

/// Only a finding about a value needs the values of a large result.
Json stored_outcome(Outcome outcome, Kind kind) {
  const auto trim_values = [&](TensorResult& tensor) {
    if (kind != Kind::Value && element_count(tensor.sizes) > kMaxSpelledOut)
      tensor.elements.reset();
  };
  for (Result& result : outcome.results) {
    if (auto* tensor = std::get_if<TensorResult>(&result)) trim_values(*tensor);
  }
  for (ArgumentAfter& argument : outcome.arguments_after) trim_values(argument.tensor);
  outcome.at_other_sizes.clear();
  return outcome_to_json(outcome);
}

Json place_to_json(const Place& place) {
  Json json = Json::object();
  if (place.result) json["result"] = *place.result;
  if (!place.argument.empty()) json["argument"] = place.argument;
  if (place.element) json["element"] = *place.element;
  if (place.tolerance != 0) json["tolerance"] = scalar_to_json(place.tolerance);
  if (place.culprit) json["culprit"] = place.culprit == Side::Subject ? "subject" : "reference";
  if (place.is_about_all_sizes) json["all_sizes"] = true;
  if (place.truth) json["truth"] = scalar_to_json(*place.truth);
  return json;
}

Place place_from_json(const Json& json) {
  Place place{.argument = json.value("argument", ""),
              .tolerance = scalar_from_json(json.value("tolerance", Json(0))).to_double()};
  if (json.contains("result")) place.result = json["result"].get<std::size_t>();
  if (json.contains("element")) place.element = json["element"].get<std::int64_t>();
  if (json.contains("culprit"))
    place.culprit = json["culprit"] == "subject" ? Side::Subject : Side::Reference;
  if (json.contains("truth")) place.truth = scalar_from_json(json["truth"]);
  place.is_about_all_sizes = json.contains("all_sizes");
  return place;
}

void set_flags(Json& json, std::initializer_list<std::pair<const char*, bool>> flags) {
  for (const auto& [key, is_set] : flags) {
    if (is_set) json[key] = true;
  }
}

void add_evidence(const Evidence& evidence, Json& json) {
  const Kind kind = evidence.mismatch.kind;
  json["kind"] = name(kind);
  json["symptom"] = evidence.mismatch.symptom;
  json["message"] = evidence.mismatch.message;
  json["args"] = arguments_to_json(named_arguments(evidence.call));
  if (evidence.resized) json["resized"] = arguments_to_json(named_arguments(*evidence.resized));
  for (const Call& call : evidence.earlier)
    json["after"].push_back(arguments_to_json(named_arguments(call)));
  if (const auto& seen = evidence.intermittent)
    json["intermittent"] = Json::array({seen->cases, seen->reruns, seen->shown});
  json["place"] = place_to_json(evidence.mismatch.place);
  json["outcomes"] = Json::array(
      {stored_outcome(evidence.subject, kind), stored_outcome(evidence.reference, kind)});
  if (!evidence.doubt.empty()) json["doubt"] = evidence.doubt;
  if (evidence.since) json["then"] = name(*evidence.since);
  if (!evidence.mode.name.empty()) json["mode"] = evidence.mode.name;
  set_flags(json, {{"symbolic", evidence.mode.symbolic},
                   {"moved", evidence.moved},
                   {"backward", evidence.has_backward},
                   {"given", evidence.is_given}});
}

Evidence evidence_from_json(const Json& json, const SchemaPtr& schema) {
  const auto call_of = [&](const Json& arguments) {
    return bind_arguments(schema, arguments_from_json(arguments));
  };
  Evidence evidence{.call = call_of(json.at("args")),
                    .mode = {json.value("mode", ""), json.value("symbolic", false)},
                    .mismatch = {parse_kind(json.at("kind").get<std::string>()), json.at("symptom"),
                                 json.at("message"), place_from_json(json.at("place"))},
                    .subject = outcome_from_json(json.at("outcomes").at(0)),
                    .reference = outcome_from_json(json.at("outcomes").at(1)),
                    .moved = json.value("moved", false),
                    .has_backward = json.value("backward", false),
                    .is_given = json.value("given", false)};
  evidence.doubt = json.value("doubt", "");
  if (json.contains("then")) evidence.since = parse_since(json["then"].get<std::string>());
  if (json.contains("resized")) evidence.resized = call_of(json["resized"]);
  for (const Json& arguments : json.value("after", Json()))
    evidence.earlier.push_back(call_of(arguments));
  if (const Json seen = json.value("intermittent", Json()); !seen.is_null())
    evidence.intermittent = {seen.at(0), seen.at(1), seen.at(2)};
  return evidence;
}

Json diagnosis_to_json(const Diagnosis& diagnosis) {
  Json json{{"group", diagnosis.group},
            {"oddities", diagnosis.oddities},
            {"oddness", diagnosis.oddness},
            {"function", diagnosis.public_function}};
  if (diagnosis.ordinary) add_evidence(*diagnosis.ordinary, json["ordinary"]);
  if (const auto& origin = diagnosis.origin) {
    Json& stored = json["origin"] = {
        {"site", site_to_json(origin->site)}, {"op", origin->op}, {"stage", origin->stage}};
    if (!origin->code.empty()) stored["code"] = origin->code;
    for (const Site& site : origin->traceback) stored["traceback"].push_back(site_to_json(site));
  }
  return json;
}

Diagnosis diagnosis_from_json(const Json& json, const SchemaPtr& schema) {
  Diagnosis diagnosis{.group = json.at("group"),
                      .oddities = json.at("oddities"),
                      .oddness = json.at("oddness"),
                      .public_function = json.at("function")};
  // It goes into scripts.
  if (diagnosis.public_function.find_first_not_of("abcdefghijklmnopqrstuvwxyzT0123456789_.") !=
      std::string::npos)
    throw InputError("'{}' is no function", diagnosis.public_function);
  if (json.contains("ordinary")) diagnosis.ordinary = evidence_from_json(json["ordinary"], schema);
  if (json.contains("origin")) diagnosis.origin = origin_from_json(json["origin"]);
  return diagnosis;
}

}  // namespace

Json site_to_json(const Site& site) {
  return {{"file", site.file}, {"line", site.line}, {"function", site.function}};
}

Site site_from_json(const Json& json) {
  return {json.at("file"), json.at("line"), json.at("function")};
}

CodeOrigin origin_from_json(const Json& json) {
  CodeOrigin origin{site_from_json(json.at("site")), json.at("op"), json.value("stage", "")};
  origin.code = json.value("code", "");
  for (const Json& site : json.value("traceback", Json()))
    origin.traceback.push_back(site_from_json(site));
  return origin;
}

Json finding_to_json(const Finding& finding) {
  Json json{{"schema", schema_to_json(*finding.evidence.call.schema)},
            {"subject", finding.pair.subject},
            {"reference", finding.pair.reference},
            {"kind", name(finding.kind())},
            {"symptom", finding.evidence.mismatch.symptom},
            {"needs", finding.needs},
            {"count", finding.count}};
  add_evidence(finding.evidence, json);
  if (!finding.modes.empty()) json["modes"] = finding.modes;
  if (!finding.garbage.empty()) json["garbage"] = finding.garbage;
  set_flags(json, {{"tampered", finding.only_when_tampered}, {"old", finding.is_old}});
  if (const auto& known = finding.known) {
    json["known"] = {
        {"reason", known->reason}, {"fault", known->fault}, {"deliberate", known->deliberate}};
    if (!known->url.empty()) json["known"]["url"] = known->url;
    set_flags(json["known"],
              {{"model_labelled", known->is_model_labelled}, {"untriaged", known->is_untriaged}});
  }
  if (!finding.unexcused.empty()) json["unexcused"] = finding.unexcused;
  if (finding.since) json["since"] = name(*finding.since);
  const Outline& outline = finding.outline;
  for (const std::string& call : outline.passing) json["passing"].push_back(Json::parse(call));
  if (!outline.failing.empty()) json["failing"] = outline.failing;
  if (!outline.examples.empty()) json["examples"] = outline.examples;
  if (finding.diagnosis) json["diagnosis"] = diagnosis_to_json(*finding.diagnosis);
  if (const auto& proof = finding.proof) {
    json["proof"] = {{"impact", name(proof->impact)},
                     {"finding", proof->finding},
                     {"script", proof->script},
                     {"endings", proof->endings}};
  }
  return json;
}

Finding finding_from_json(const Json& json) {
  const SchemaPtr schema = schema_from_json(json.at("schema"));
  Finding finding{.pair = {json.at("subject"), json.at("reference")},
                  .evidence = evidence_from_json(json, schema),
                  .needs = json.at("needs"),
                  .count = json.at("count"),
                  .garbage = json.value("garbage", ""),
                  .only_when_tampered = json.value("tampered", false),
                  .is_old = json.value("old", false),
                  .modes = json.value("modes", std::vector<std::string>{})};
  if (const Json known = json.value("known", Json()); !known.is_null()) {
    finding.known = Triage{known.at("reason"),
                           known.at("fault"),
                           known.at("deliberate"),
                           known.value("url", ""),
                           known.value("model_labelled", false),
                           known.value("untriaged", false)};
  }
  finding.unexcused = json.value("unexcused", "");
  if (json.contains("since")) finding.since = parse_since(json["since"].get<std::string>());
  for (const Json& call : json.value("passing", Json()))
    finding.outline.passing.push_back(dump_json(call));
  finding.outline.failing = json.value("failing", std::set<std::string>{});
  finding.outline.examples = json.value("examples", std::set<std::string>{});
  if (json.contains("diagnosis"))
    finding.diagnosis = diagnosis_from_json(json["diagnosis"], schema);
  if (const Json proof = json.value("proof", Json()); !proof.is_null()) {
    finding.proof = Proof{parse_impact(proof.at("impact").get<std::string>()), proof.at("finding"),
                          proof.at("script"), proof.at("endings")};
  }
  return finding;
}

}  // namespace conform
