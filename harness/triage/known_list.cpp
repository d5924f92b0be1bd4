#include "harness/triage/known_list.h"

#include <algorithm>
#include <utility>

#include "core/catalog.h"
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
constexpr std::size_t kMostEntries = 100'000;
constexpr std::size_t kMostStringsInAKey = 10'000;

/// One string or a list of them.
std::vector<std::string> strings(const Json& entry, const std::string& key) {
  const Json value = entry.value(key, Json::array());
  require_at_most(kMostStringsInAKey, value.size(), "items in '" + key + "'");
  std::vector<std::string> all;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string()) throw InputError("'{}' must be a string or a list of strings", key);
    all.push_back(item.get<std::string>());
    require_at_most(kLongestName, all.back().size(), "bytes in '" + key + "'");
  }
  return all;
}

/// Patterns are spelled as for --op.
std::string qualified_pattern(const std::string& pattern) {
  return pattern == "*" ? pattern : qualified_name(pattern, Catalog::bundled());
}

KnownList::Entry parse_entry(const Json& json) {
  require_keys_among(json, {"id", "op", "tag", "subject", "reference", "kind", "symptom", "needs",
                            "reason", "fault", "deliberate", "url"});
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
      .triage = {text_field(json, "reason").value_or(""), string_field(json, "fault").value_or(""),
                 json.value("deliberate", false), string_field(json, "url").value_or("")}};
  if (const auto kind = string_field(json, "kind")) entry.kind = parse_kind(*kind);
  for (std::string& op : entry.ops) op = qualified_pattern(op);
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

bool names(const KnownList::Entry& entry, const std::string& op, const Pair& pair) {
  return any_matches(entry.subjects, pair.subject) &&
         any_matches(entry.references, pair.reference) &&
         (any_matches(entry.ops, op) || any_matches(entry.ops, op.substr(0, op.find('.'))));
}

bool matches(const KnownList::Entry& entry, const Finding& finding, const Traits& traits) {
  return (!entry.kind || *entry.kind == finding.kind()) &&
         (!entry.symptom || glob_matches(*entry.symptom, finding.evidence.mismatch.symptom)) &&
         (!entry.tag || finding.evidence.call.schema->has_tag(*entry.tag)) &&
         has_all(traits, entry.needs) && names(entry, finding.op(), finding.pair) &&
         (entry.ids.empty() || any_matches(entry.ids, finding.id()));
}

}  // namespace

KnownList KnownList::bundled() {
  KnownList list;
  list.extends_bundled_ = true;
  return list;
}

void KnownList::extend(std::string_view torch_version) {
  if (!std::exchange(extends_bundled_, false)) return;
  // "2.14.1+cpu" is the release 2.14.1.
  const std::string_view release = torch_version.substr(0, torch_version.find('+'));
  for (const EmbeddedFile& file : known_files()) {
    // Such a list takes longer to parse than a short run does.
    if (!file.name.starts_with("torch-") || !release.empty()) add(file.text, release);
  }
}

KnownList KnownList::parse(std::string_view text) {
  KnownList list;
  list.add(text, std::nullopt);
  list.own_entries_ = list.entries_.size();
  return list;
}

KnownList KnownList::read(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

std::vector<std::string> KnownList::unmatched(const RunResults& run) const {
  std::vector<Traits> traits;
  for (std::size_t i = 0; own_entries_ > 0 && i < run.findings.size(); ++i) {
    traits.push_back(traits_of(run.findings[i].evidence.call));
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < own_entries_; ++i) {
    const Entry& entry = entries_[i];
    // An entry with an id alone does not say which run would show it, unless that is now fixed.
    bool was_tried = !entry.ops.empty() && std::ranges::any_of(run.ops, [&](const OpSummary& op) {
      return op.status == Coverage::Checked && !op.is_cut_short && names(entry, op.op, op.pair);
    });
    if (run.changes) {
      was_tried |= std::ranges::any_of(run.changes->fixed, [&](const Finding& fixed) {
        return matches(entry, fixed, traits_of(fixed.evidence.call));
      });
    }
    for (std::size_t j = 0; was_tried && j < traits.size(); ++j) {
      was_tried = !matches(entry, run.findings[j], traits[j]);
    }
    if (!was_tried) continue;
    lines.push_back(fmt::format("entries[{}] ({}: {:.200})", i,
                                (entry.ops.empty() ? entry.ids : entry.ops)[0],
                                entry.triage.reason));
  }
  return lines;
}

std::string with_entries_for(std::string text, const std::vector<Finding>& findings,
                             const std::string& reason) {
  if (trim(text).empty()) {
    text = fmt::format("{{\"format\": {}, \"extends\": \"bundled\", \"entries\": [\n]}}\n",
                       kKnownFormat);
  }
  KnownList::parse(text);
  const std::size_t count = parse_json(text)["entries"].size();
  require_at_most(kMostEntries, count + findings.size(), "entries");
  std::vector<std::string> entries;
  for (const Finding& finding : findings) {
    entries.push_back("\n  " + dump_json({{"op", finding.op()},
                                          {"subject", finding.pair.subject},
                                          {"reference", finding.pair.reference},
                                          {"kind", name(finding.kind())},
                                          {"symptom", finding.evidence.mismatch.symptom},
                                          {"needs", finding.needs},
                                          {"reason", reason}}));
  }
  // To parse the list and print it would lose its comments. The right bracket is the one after
  // which the entries count.
  const std::string added = join(entries, ",") + (count > 0 ? "," : "");
  for (std::size_t at = text.find('['); at != text.npos; at = text.find('[', at + 1)) {
    const std::string longer = std::string(text).insert(at + 1, added);
    try {
      if (parse_json(longer)["entries"].size() == count + entries.size()) return longer;
    } catch (const InputError&) {
      continue;
    }
  }
  throw InputError("its list of 'entries' cannot be added to");
}

void KnownList::add(std::string_view text, std::optional<std::string_view> torch_version) {
  const Json json = parse_json(text);
  require_format(json, kKnownFormat);
  require_keys_among(json, {"format", "torch", "note", "extends", "entries", "model_labelled"});
  if (const auto base = string_field(json, "extends")) {
    if (*base != "bundled") throw InputError("'extends' can only be \"bundled\", not '{}'", *base);
    extends_bundled_ = true;
  }
  const std::optional<std::string> made_for = string_field(json, "torch");
  if (made_for && torch_version && *made_for != *torch_version) return;
  is_for_a_version_ |= made_for.has_value();
  if (!json.contains("entries") || !json["entries"].is_array()) {
    throw InputError("needs a list of 'entries'");
  }
  require_at_most(kMostEntries, json["entries"].size(), "entries");
  const Json is_model_labelled = json.value("model_labelled", Json(false));
  if (!is_model_labelled.is_boolean()) throw InputError("'model_labelled' must be true or false");
  for (std::size_t i = 0; i < json["entries"].size(); ++i) {
    try {
      entries_.push_back(parse_entry(json["entries"][i]));
      entries_.back().triage.is_model_labelled = is_model_labelled;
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
