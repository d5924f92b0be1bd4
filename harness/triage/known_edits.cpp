#include "harness/triage/known_edits.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

/// An error's words are all that there is to know of the others.
bool gets_a_witness(Kind kind) { return severity(kind) > Severity::Low; }

Json one_or_list(const std::set<std::string>& names) {
  return names.size() == 1 ? Json(*names.begin()) : Json(names);
}

/// An entry for each group. `verdict` holds the keys that are not matched.
std::vector<Json> entries_for(const std::vector<const Finding*>& findings, const TaskResults& tasks,
                              const std::function<bool(const Finding&)>& is_listed,
                              const Json& verdict) {
  std::map<std::string, std::vector<const Finding*>> groups;
  for (const Finding* one : findings)
    groups[gets_a_witness(one->kind()) ? one->group() : one->cause()].push_back(one);
  std::vector<Json> entries;
  for (const auto& [group, members] : groups) {
    std::set<std::string> ops;
    std::set<Kind> kinds;
    Json witnesses;
    for (const Finding* finding : members) {
      ops.insert(finding->op());
      kinds.insert(finding->kind());
      if (!gets_a_witness(finding->kind())) continue;
      const TaskResult& task = tasks.at(key_of(*finding));
      Witness witness = witness_for(*finding, task.summary.passed);
      // It must not excuse another fault of the same code, which has been left off the list.
      const auto is_left_off = [&](const Finding& other) {
        return likeness_of(witness, other) != Likeness::None && !is_listed(other);
      };
      if (std::ranges::any_of(task.findings, is_left_off)) witness.code.clear();
      witnesses.push_back(witness_to_json(witness));
    }
    Json& entry = entries.emplace_back(Json{{"op", one_or_list(ops)}});
    if (kinds.size() == 1) entry["kind"] = name(*kinds.begin());
    if (witnesses.empty()) entry["symptom"] = members[0]->evidence.mismatch.symptom;
    entry.update(verdict);
    if (!witnesses.empty()) entry["witnesses"] = std::move(witnesses);
  }
  return entries;
}

/// A witness a line, so that a reviewer sees the reasons and a diff shows what was added.
std::string entry_text(Json entry) {
  std::vector<std::string> witnesses;
  for (const Json& witness : entry.value("witnesses", Json()))
    witnesses.push_back("\n    " + dump_json(witness));
  entry.erase("witnesses");
  std::string text = "\n  " + dump_json(entry);
  if (witnesses.empty()) return text;
  return text.insert(text.size() - 1, R"(,"witnesses":[)" + join(witnesses, ",") + "]");
}

/// To parse the list and print it would lose its comments. So a change is tried at each place
/// where `old` is found after the key, and the right place is the one at which it has its effect.
std::string changed_where(const std::string& text, const std::string& key, const std::string& old,
                          const std::string& replacement,
                          const std::function<bool(const Json&)>& has_its_effect) {
  for (std::size_t at = text.find(old, text.find('"' + key + '"')); at != std::string::npos;
       at = text.find(old, at + 1)) {
    const std::string changed = std::string(text).replace(at, old.size(), replacement);
    try {
      if (has_its_effect(parse_json(changed))) return changed;
    } catch (const InputError&) {
      continue;
    }
  }
  throw InputError("its '{}' cannot be changed", key);
}

/// At the head of that list, which is made if it is absent.
std::string with_items(std::string text, const std::string& key,
                       const std::vector<std::string>& items) {
  if (items.empty()) return text;
  if (!parse_json(text).contains(key)) {
    text = changed_where(text, "entries", "\"", fmt::format("\"{}\": [\n], \"", key),
                         [&](const Json& list) { return list.contains(key); });
  }
  const std::size_t count = parse_json(text)[key].size();
  return changed_where(
      text, key, "[", "[" + join(items, ",") + (count > 0 ? "," : ""),
      [&](const Json& list) { return list.value(key, Json()).size() == count + items.size(); });
}

std::string passed_text(const OpSummary& task) {
  constexpr std::size_t kMostCalls = 12;
  const std::string mode = task.passed.empty() ? "" : task.passed[0].modes.at(0);
  Json calls = Json::array();
  for (const PassedCall& call : task.passed) {
    if (calls.size() < kMostCalls && std::ranges::count(call.modes, mode) > 0)
      calls.push_back(Json::parse(call.arguments));
  }
  return "\n  " + dump_json({{"op", task.op},
                             {"subject", task.pair.subject},
                             {"reference", task.pair.reference},
                             {"mode", mode},
                             {"calls", calls}});
}

/// A refusal by a custom fake kernel passes for a precondition, unless the call is known to be
/// valid.
std::vector<std::string> passed_to_add(const KnownList& list, const std::vector<Finding>& accepted,
                                       const RunResults& run) {
  std::map<std::string, const OpSummary*> fullest;
  for (const OpSummary& task : run.ops) {
    if (task.op.starts_with("aten::")) continue;
    const OpSummary*& kept = fullest[task.op];
    if (kept == nullptr || task.passed.size() > kept->passed.size()) kept = &task;
  }
  std::vector<std::string> items;
  for (const auto& [op, task] : fullest) {
    const auto outdates_them = [&op = op](const Finding& one) {
      return one.op() == op && one.evidence.is_regression();
    };
    if (list.has_calls_of(op) ? std::ranges::any_of(accepted, outdates_them)
                              : !task->passed.empty())
      items.push_back(passed_text(*task));
  }
  return items;
}

}  // namespace

bool has_entry_for(const KnownList& list, const Finding& finding, const OpSummary& its_task) {
  const Witness own = witness_for(finding, its_task.passed);
  const auto is_the_same = [&](const Witness& one) {
    return likeness_of(one, finding) == Likeness::SamePair && one.arguments == own.arguments &&
           one.gives == own.gives && one.passing == own.passing && one.examples == own.examples;
  };
  return std::ranges::any_of(list.own_entries(), [&](const KnownList::Entry& entry) {
    return entry.names(finding) &&
           (entry.witnesses.empty() || std::ranges::any_of(entry.witnesses, is_the_same));
  });
}

std::string with_entries_for(std::string text, const std::vector<Finding>& findings,
                             const RunResults& run, const std::string& reason) {
  if (trim(text).empty()) {
    text = fmt::format("{{\"format\": {}, \"extends\": \"bundled\", \"entries\": [\n]}}\n",
                       kKnownFormat);
  }
  const KnownList list = KnownList::parse(text);
  std::vector<const Finding*> chosen;
  std::set<std::string> ids;
  for (const Finding& finding : findings) {
    chosen.push_back(&finding);
    ids.insert(finding.id());
  }
  const auto is_listed = [&](const Finding& one) { return one.known || ids.contains(one.id()); };
  std::vector<std::string> entries;
  for (const Json& entry : entries_for(chosen, run.by_task(), is_listed, {{"reason", reason}}))
    entries.push_back(entry_text(entry));
  const std::vector<std::string> passed = passed_to_add(list, findings, run);
  if (entries.empty() && passed.empty()) return text;
  require_at_most(kMostKnownEntries, list.own_entries().size() + entries.size(), "entries");
  const auto is_current = [](const Json& json) {
    return json.value("format", Json()) == kKnownFormat;
  };
  if (!is_current(parse_json(text)))
    text = changed_where(text, "format", "1", std::to_string(kKnownFormat), is_current);
  return with_items(with_items(std::move(text), "passed", passed), "entries", entries);
}

Upgraded upgraded(std::string_view text, const RunResults& run) {
  const KnownList list = KnownList::parse(text);
  const std::vector<KnownList::Entry>& old = list.own_entries();
  std::vector<std::vector<const Finding*>> named(old.size());
  std::set<std::string> listed;
  for (const Finding& finding : run.findings) {
    const auto first = std::ranges::find_if(old, [&](const KnownList::Entry& entry) {
      return entry.witnesses.empty() && entry.names(finding);
    });
    if (first != old.end() || finding.known) listed.insert(finding.id());
    if (first != old.end() && gets_a_witness(finding.kind()))
      named[first - old.begin()].push_back(&finding);
  }
  const auto is_listed = [&](const Finding& one) { return listed.contains(one.id()); };
  const TaskResults tasks = run.by_task();
  Json json = parse_json(text);
  Upgraded result;
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < old.size(); ++i) {
    Json entry = json["entries"][i];
    const bool is_due = old[i].wants_a_witness();
    if (is_due && !named[i].empty()) {
      ++result.replaced;
      Json verdict = Json::object();
      for (const char* key : {"reason", "fault", "url", "untriaged"}) {
        if (entry.contains(key)) verdict[key] = entry[key];
      }
      for (const Json& one : entries_for(named[i], tasks, is_listed, verdict))
        entries.push_back(entry_text(one));
      // What it says of operators that showed nothing still stands.
      std::set<std::string> rest(old[i].ops.begin(), old[i].ops.end());
      std::erase_if(rest, [&](const std::string& op) {
        return std::ranges::any_of(named[i], [&](const Finding* one) {
          return KnownList::Entry{.ops = {op}}.names(*one);
        });
      });
      if (rest.empty()) continue;
      entry["op"] = one_or_list(rest);
    }
    result.left += is_due ? 1 : 0;
    entries.push_back(entry_text(entry));
  }
  json["format"] = kKnownFormat;
  json.erase("entries");
  result.text = dump_json(json);
  result.text.insert(result.text.size() - 1, R"(,"entries":[)" + join(entries, ",") + "\n]");
  result.text += '\n';
  return result;
}

}  // namespace conform
