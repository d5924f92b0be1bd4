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

}  // namespace

Json finding_to_json(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  Json json{{"schema", schema_to_json(*evidence.call.schema)},
            {"subject", finding.pair.subject},
            {"reference", finding.pair.reference},
            {"kind", name(finding.kind())},
            {"symptom", evidence.mismatch.symptom},
            {"needs", finding.needs},
            {"count", finding.count},
            {"message", evidence.mismatch.message}};
  json["args"] = arguments_to_json(named_arguments(evidence.call));
  if (evidence.resized) json["resized"] = arguments_to_json(named_arguments(*evidence.resized));
  for (const Call& call : evidence.earlier)
    json["after"].push_back(arguments_to_json(named_arguments(call)));
  if (const auto& seen = evidence.intermittent)
    json["intermittent"] = Json::array({seen->cases, seen->reruns, seen->shown});
  if (!finding.modes.empty()) json["modes"] = finding.modes;
  json["place"] = place_to_json(evidence.mismatch.place);
  json["outcomes"] = Json::array({stored_outcome(evidence.subject, finding.kind()),
                                  stored_outcome(evidence.reference, finding.kind())});
  if (!evidence.mode.name.empty()) json["mode"] = evidence.mode.name;
  if (!finding.garbage.empty()) json["garbage"] = finding.garbage;
  for (const auto& [key, is_set] : {std::pair("symbolic", evidence.mode.symbolic),
                                    {"moved", evidence.moved},
                                    {"backward", evidence.has_backward},
                                    {"tampered", finding.only_when_tampered},
                                    {"old", finding.is_old}}) {
    if (is_set) json[key] = true;
  }
  if (const auto& known = finding.known) {
    json["known"] = {
        {"reason", known->reason}, {"fault", known->fault}, {"deliberate", known->deliberate}};
  }
  return json;
}

Finding finding_from_json(const Json& json) {
  const SchemaPtr schema = schema_from_json(json.at("schema"));
  const auto call_at = [&](const char* key) {
    return bind_arguments(schema, arguments_from_json(json.at(key)));
  };
  Finding finding{
      .pair = {json.at("subject"), json.at("reference")},
      .evidence = {.call = call_at("args"),
                   .mode = {json.value("mode", ""), json.value("symbolic", false)},
                   .mismatch = {parse_kind(json.at("kind").get<std::string>()), json.at("symptom"),
                                json.at("message"), place_from_json(json.at("place"))},
                   .subject = outcome_from_json(json.at("outcomes").at(0)),
                   .reference = outcome_from_json(json.at("outcomes").at(1)),
                   .moved = json.value("moved", false),
                   .has_backward = json.value("backward", false)},
      .needs = json.at("needs"),
      .count = json.at("count"),
      .garbage = json.value("garbage", ""),
      .only_when_tampered = json.value("tampered", false),
      .is_old = json.value("old", false)};
  if (json.contains("resized")) finding.evidence.resized = call_at("resized");
  for (const Json& arguments : json.value("after", Json()))
    finding.evidence.earlier.push_back(bind_arguments(schema, arguments_from_json(arguments)));
  if (const Json seen = json.value("intermittent", Json()); !seen.is_null())
    finding.evidence.intermittent = {seen.at(0), seen.at(1), seen.at(2)};
  finding.modes = json.value("modes", std::vector<std::string>{});
  if (json.contains("known")) {
    const Json& known = json["known"];
    finding.known = Triage{known.at("reason"), known.at("fault"), known.at("deliberate")};
  }
  return finding;
}

}  // namespace conform
