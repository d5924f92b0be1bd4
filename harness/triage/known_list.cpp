#include "harness/triage/known_list.h"

#include <algorithm>

#include "core/embedded.h"
#include "core/error.h"
#include "core/files.h"
#include "core/json.h"
#include "core/text.h"
#include "harness/triage/traits.h"

namespace conform {

std::vector<EmbeddedFile> known_files();

namespace {

constexpr int kKnownFormat = 1;

/// One string or a list of them.
std::vector<std::string> strings(const Json& entry, const std::string& key) {
  const Json value = entry.value(key, Json::array());
  std::vector<std::string> all;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string()) throw InputError("'{}' must be a string or a list of strings", key);
    all.push_back(item.get<std::string>());
  }
  return all;
}

KnownList::Entry parse_entry(const Json& json) {
  require_keys_among(json, {"id", "op", "tag", "subject", "reference", "kind", "symptom", "needs",
                            "reason", "fault", "deliberate"});
  if (!json.value("deliberate", Json(false)).is_boolean()) {
    throw InputError("'deliberate' must be true or false");
  }
  KnownList::Entry entry{
      .ids = strings(json, "id"),
      .ops = strings(json, "op"),
      .subjects = strings(json, "subject"),
      .references = strings(json, "reference"),
      .tag = string_field(json, "tag"),
      .symptom = string_field(json, "symptom"),
      .needs = strings(json, "needs"),
      .triage = {string_field(json, "reason").value_or(""),
                 string_field(json, "fault").value_or(""), json.value("deliberate", false)}};
  if (const auto kind = string_field(json, "kind")) entry.kind = parse_kind(*kind);
  if (entry.triage.reason.empty()) throw InputError("needs a 'reason'");
  if (entry.ids.empty() && (entry.ops.empty() || !entry.kind)) {
    throw InputError("needs an 'id', or an 'op' and a 'kind'");
  }
  for (const std::string& need : entry.needs) {
    if (!is_trait(need)) throw InputError("unknown need '{}' (see docs/known-lists.md)", need);
  }
  return entry;
}

/// An empty list of patterns asks for nothing.
bool any_matches(const std::vector<std::string>& patterns, const std::string& text) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return glob_matches(pattern, text);
         });
}

bool matches(const KnownList::Entry& entry, const Finding& finding, const Traits& traits) {
  const Schema& schema = *finding.evidence.call.schema;
  return (!entry.kind || *entry.kind == finding.kind()) &&
         (!entry.symptom || glob_matches(*entry.symptom, finding.evidence.mismatch.symptom)) &&
         (!entry.tag || schema.has_tag(*entry.tag)) && has_all(traits, entry.needs) &&
         any_matches(entry.subjects, finding.pair.subject) &&
         any_matches(entry.references, finding.pair.reference) &&
         (any_matches(entry.ops, schema.name) || any_matches(entry.ops, schema.base_name)) &&
         (entry.ids.empty() || any_matches(entry.ids, finding.id()));
}

}  // namespace

KnownList KnownList::bundled(std::string_view torch_version) {
  KnownList list;
  // "2.14.1+cpu" is the release 2.14.1.
  const std::string_view release = torch_version.substr(0, torch_version.find('+'));
  for (const EmbeddedFile& file : known_files()) list.add(file.text, release);
  return list;
}

KnownList KnownList::read(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  KnownList list;
  try {
    list.add(text, std::nullopt);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
  return list;
}

void KnownList::add(std::string_view text, std::optional<std::string_view> torch_version) {
  const Json json = parse_json(text);
  require_format(json, kKnownFormat);
  require_keys_among(json, {"format", "torch", "note", "entries"});
  const std::optional<std::string> made_for = string_field(json, "torch");
  if (made_for && torch_version && *made_for != *torch_version) return;
  is_for_a_version_ |= made_for.has_value();
  if (!json.contains("entries") || !json["entries"].is_array()) {
    throw InputError("needs a list of 'entries'");
  }
  for (std::size_t i = 0; i < json["entries"].size(); ++i) {
    try {
      entries_.push_back(parse_entry(json["entries"][i]));
    } catch (const InputError& error) {
      throw InputError("entries[{}]: {}", i, error.what());
    }
  }
}

std::optional<Triage> KnownList::match(const Finding& finding) const {
  const Traits traits = traits_of(finding.evidence.call);
  for (const Entry& entry : entries_) {
    if (matches(entry, finding, traits)) return entry.triage;
  }
  return std::nullopt;
}

}  // namespace conform
