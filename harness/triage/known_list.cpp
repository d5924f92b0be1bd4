#include "harness/triage/known_list.h"

#include <algorithm>

#include "core/catalog.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/triage/bundled_entries.h"
#include "harness/triage/traits.h"

namespace conform {

namespace {

using Entry = KnownList::Entry;

/// Patterns are spelled as for --op.
std::string qualified_pattern(const std::string& pattern) {
  return pattern == "*" ? pattern : qualified_name(pattern, Catalog::bundled());
}

Entry parse_entry(const Json& json) {
  require_keys_among(json, {"id", "op", "tag", "subject", "reference", "kind", "symptom", "needs",
                            "reason", "fault", "deliberate", "url", "untriaged", "witnesses"});
  Entry entry{.ids = strings_field(json, "id"),
              .ops = strings_field(json, "op"),
              .subjects = strings_field(json, "subject"),
              .references = strings_field(json, "reference"),
              .tag = string_field(json, "tag"),
              .symptom = string_field(json, "symptom"),
              .needs = needs_field(json),
              .triage = {.reason = text_field(json, "reason").value_or(""),
                         .fault = string_field(json, "fault").value_or(""),
                         .deliberate = flag_field(json, "deliberate"),
                         .url = string_field(json, "url").value_or(""),
                         .is_untriaged = flag_field(json, "untriaged")}};
  if (const auto kind = string_field(json, "kind")) entry.kind = parse_kind(*kind);
  for (std::string& op : entry.ops) op = qualified_pattern(op);
  if (json.contains("witnesses")) {
    if (!json["witnesses"].is_array() || json["witnesses"].empty())
      throw InputError("'witnesses' must be a list of one or more");
    for (const Json& one : json["witnesses"]) entry.witnesses.push_back(witness_from_json(one));
  }
  if (entry.triage.reason.empty()) throw InputError("needs a 'reason'");
  if (entry.ids.empty() && entry.witnesses.empty() && (entry.ops.empty() || !entry.kind))
    throw InputError("needs an 'id', or an 'op' and a 'kind', or 'witnesses'");
  return entry;
}

TaskResult parse_passed(const Json& json) {
  require_keys_among(json, {"op", "subject", "reference", "mode", "calls"});
  const auto text = [&](const char* key) {
    const std::optional<std::string> value = string_field(json, key);
    if (!value) throw InputError("needs '{}'", key);
    return *value;
  };
  TaskResult task{{text("op"), {text("subject"), text("reference")}}};
  const std::string mode = string_field(json, "mode").value_or("");
  for (std::string& call : calls_field(json, "calls"))
    task.summary.passed.push_back({std::move(call), {mode}});
  return task;
}

/// An empty list of patterns asks for nothing.
bool any_matches(const std::vector<std::string>& patterns, const std::string& text) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return glob_matches(pattern, text);
         });
}

bool names_task(const Entry& entry, const std::string& op, const Pair& pair) {
  return any_matches(entry.subjects, pair.subject) &&
         any_matches(entry.references, pair.reference) &&
         (any_matches(entry.ops, op) || any_matches(entry.ops, op.substr(0, op.find('.'))));
}

bool was_checked(const OpSummary& op) { return op.status == Coverage::Checked && !op.is_cut_short; }

bool is_stale(const Entry& entry, const RunResults& run, const KnownList::Hear& hear) {
  const auto is_named = [&](const Finding& finding) { return entry.names(finding); };
  if (entry.witnesses.empty()) {
    // An entry with an id alone does not say which run would show it, unless that is now fixed.
    const auto names_it = [&](const OpSummary& op) {
      return was_checked(op) && names_task(entry, op.op, op.pair);
    };
    const bool was_tried = (!entry.ops.empty() && std::ranges::any_of(run.ops, names_it)) ||
                           (run.changes && std::ranges::any_of(run.changes->fixed, is_named));
    return was_tried && std::ranges::none_of(run.findings, is_named);
  }
  bool was_tried = false;
  for (const Witness& witness : entry.witnesses) {
    const auto is_its_task = [&](const OpSummary& op) {
      return op.op == witness.op && op.pair == witness.pair && was_checked(op);
    };
    if (!hear || std::ranges::none_of(run.ops, is_its_task)) continue;
    if (hear(witness, witness.pair).shows) return false;
    was_tried = true;
  }
  return was_tried;
}

}  // namespace

bool KnownList::Entry::names(const Finding& finding) const {
  return (!kind || *kind == finding.kind()) &&
         (!symptom || glob_matches(*symptom, finding.evidence.mismatch.symptom)) &&
         (!tag || finding.evidence.call.schema->has_tag(*tag)) &&
         names_task(*this, finding.op(), finding.pair) &&
         (needs.empty() || has_all(traits_of(finding.evidence.call), needs)) &&
         (ids.empty() || any_matches(ids, finding.id()));
}

KnownList KnownList::bundled() {
  KnownList list;
  list.extends_bundled_ = true;
  return list;
}

KnownList KnownList::parse(std::string_view text) {
  const Json json = parse_json(text);
  require_format(json, kKnownFormat);
  require_keys_among(json,
                     {"format", "torch", "note", "extends", "entries", "passed", "model_labelled"});
  KnownList list;
  if (const auto base = string_field(json, "extends")) {
    if (*base != "bundled") throw InputError("'extends' can only be \"bundled\", not '{}'", *base);
    list.extends_bundled_ = true;
  }
  const std::string made_for = string_field(json, "torch").value_or("");
  if (!json.contains("entries") || !json["entries"].is_array())
    throw InputError("needs a list of 'entries'");
  require_at_most(kMostKnownEntries, json["entries"].size(), "entries");
  const bool is_model_labelled = flag_field(json, "model_labelled");
  for (const Json& one : json["entries"]) {
    try {
      Entry& entry = list.entries_.emplace_back(parse_entry(one));
      entry.triage.is_model_labelled = is_model_labelled;
      entry.torch = made_for;
    } catch (const InputError& error) {
      throw InputError("entries[{}]: {}", list.entries_.size(), error.what());
    }
  }
  const Json passed = json.value("passed", Json::array());
  if (!passed.is_array()) throw InputError("'passed' must be a list");
  require_at_most(kMostKnownEntries, passed.size(), "overloads in 'passed'");
  for (std::size_t i = 0; i < passed.size(); ++i) {
    try {
      const TaskResult task = parse_passed(passed[i]);
      if (!list.has_calls_of(task.summary.op)) list.passed_[key_of(task.summary)] = task;
    } catch (const InputError& error) {
      throw InputError("passed[{}]: {}", i, error.what());
    }
  }
  return list;
}

bool KnownList::has_calls_of(const std::string& op) const {
  const auto first = passed_.lower_bound({op, {}});
  return first != passed_.end() && first->first.first == op;
}

KnownList KnownList::read(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

void KnownList::set_torch_version(std::string_view version) {
  // "2.14.1+cpu" is the release 2.14.1.
  release_ = version.substr(0, version.find('+'));
}

KnownList::Ruling KnownList::rule_by(const std::vector<const Entry*>& entries, bool are_own,
                                     const Finding& finding, const Hear& hear) const {
  std::map<Likeness, std::vector<std::pair<const Entry*, const Witness*>>> alike;
  for (const Entry* one : entries) {
    const Entry& entry = *one;
    const bool is_for_this_release = are_own || entry.torch.empty() || entry.torch == release_;
    if (!is_for_this_release || !entry.names(finding)) continue;
    if (entry.witnesses.empty()) return {entry.triage};
    for (const Witness& witness : entry.witnesses) {
      if (const Likeness how = likeness_of(witness, finding); how != Likeness::None)
        alike[how].emplace_back(&entry, &witness);
    }
  }
  if (alike.empty()) return {};
  if (finding.evidence.is_regression()) return {.objection = "this very call passed before"};
  // Only the closest have a say, or one with few passing calls would overrule them.
  const auto& closest = alike.begin()->second;
  for (const std::string& example : finding.outline.examples) {
    const auto had_it = [&](const auto& one) { return one.second->examples.contains(example); };
    if (are_own && examples_.contains(example) && std::ranges::none_of(closest, had_it))
      return {.objection = "one of your examples fails, and did not when this was accepted"};
  }
  Ruling ruling;
  for (const auto& [entry, witness] : closest) {
    if (hear && !hear(*witness, finding.pair).shows) continue;
    // Its passing calls may never have passed on another pair.
    const Hearing own = hear ? hear(*witness, witness->pair) : Hearing{};
    if (!own.broken.empty()) {
      ruling.objection = "a call that passed then fails now: " + own.broken;
    } else if (own.gives_other_sizes) {
      ruling.objection = "the call that was accepted now gets other wrong sizes";
    } else if (const auto oddity = oddity_outgrown(*witness, finding)) {
      ruling.objection = "its code has changed, and it no longer needs odd input: " + *oddity;
    } else {
      return {entry->triage};
    }
  }
  return ruling;
}

KnownList::Ruling KnownList::rule_on(const Finding& finding, const Hear& hear) const {
  std::vector<const Entry*> own;
  for (const Entry& entry : entries_) own.push_back(&entry);
  Ruling ruling = rule_by(own, /*are_own=*/true, finding, hear);
  for (const bool of_sweeps : {false, true}) {
    if (ruling.triage || !extends_bundled_ || (of_sweeps && release_.empty())) break;
    Ruling other = rule_by(of_sweeps ? swept_entries_for(finding) : written_entries(),
                           /*are_own=*/false, finding, hear);
    if (other.triage || ruling.objection.empty()) ruling = std::move(other);
  }
  return ruling;
}

std::vector<std::string> KnownList::stale(const RunResults& run, const Hear& hear) const {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    if (!is_stale(entry, run, hear)) continue;
    const std::string& name = entry.witnesses.empty()
                                  ? (entry.ops.empty() ? entry.ids : entry.ops)[0]
                                  : entry.witnesses[0].op;
    lines.push_back(fmt::format("entries[{}] ({}: {:.200})", i, name, entry.triage.reason));
  }
  return lines;
}

}  // namespace conform
