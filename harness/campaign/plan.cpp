#include "harness/campaign/plan.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace conform {
namespace {

/// A default pair outside ATen.
const Pair kCompiledPair{"torch-aot", "torch-cpu"};

std::vector<std::string> matching_names(const std::string& pattern, const Catalog& catalog) {
  if (pattern == "core") return catalog.names_tagged("core");
  constexpr std::size_t kLongestPattern = 300;
  if (pattern.size() > kLongestPattern)
    throw InputError("'{:.40}…' is no operator's name", pattern);
  const std::string wanted = qualified_name(pattern, catalog);
  if (catalog.find(wanted)) return {wanted};
  std::vector<std::string> names;
  for (const std::string& name : catalog.names()) {
    if (glob_matches(wanted, name) || glob_matches(wanted, name.substr(0, name.find('.')))) {
      names.push_back(name);
    }
  }
  if (!names.empty()) return names;
  throw InputError("no operator matches '{}'{}", pattern, catalog.suggest(wanted));
}

/// Lists get pasted from code and from Markdown, with their commas, quotes, bullets and fences.
std::vector<std::string> patterns_on(std::string_view line) {
  if (trim(line).starts_with("```")) return {};
  std::string text(
      without_prefix(trim(line.substr(0, std::min(line.find('#'), line.find("//")))), "- "));
  std::ranges::replace_if(text, [](char c) { return contains(",;\t\"'`", {&c, 1}); }, ' ');
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

std::vector<Pair> chosen_pairs(const PairChoice& choice, const Workbench& workbench) {
  std::vector<Pair> pairs;
  for (const std::string& subject : choice.subjects) {
    const Pair pair{subject, choice.reference.value_or(usual_reference(subject, workbench))};
    if (pair.subject == pair.reference) throw InputError("{} cannot be its own reference", subject);
    if (std::ranges::count(pairs, pair) == 0) pairs.push_back(pair);
  }
  if (!pairs.empty()) return pairs;
  pairs = {{"metaops", "oracle"},           {"torch-fake", "torch-cpu"},
           {"torch-symbolic", "torch-cpu"}, {"torch-decomp", "torch-cpu"},
           {"metaops", "torch-cpu"},        {"torch-cpu", "oracle"}};
  if (workbench.is_prepared(kCompiledPair.subject)) pairs.push_back(kCompiledPair);
  if (choice.reference) workbench.make(*choice.reference);
  std::erase_if(pairs, [&](const Pair& pair) {
    return !workbench.has(pair.subject) || !workbench.has(pair.reference) ||
           pair.reference != choice.reference.value_or(pair.reference);
  });
  if (pairs.empty()) throw InputError("--reference {} needs a --subject", *choice.reference);
  return pairs;
}

}  // namespace

std::set<std::string> listed_overloads(std::string_view text, const std::string& path,
                                       const Catalog& catalog) {
  constexpr std::size_t kMostPatterns = 10'000;
  std::set<std::string> names;
  std::set<std::string> patterns;
  for (const std::string_view line : split(text, '\n')) {
    try {
      for (const std::string& pattern : patterns_on(line)) {
        require_at_most(kLongestName, pattern.size(), "bytes in a name");
        if (!patterns.insert(pattern).second) continue;
        require_at_most(kMostPatterns, patterns.size(), "names");
        for (std::string& name : matching_names(pattern, catalog)) names.insert(std::move(name));
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", path, 1 + std::count(text.data(), line.data(), '\n'),
                       error.what());
    }
  }
  return names;
}

std::vector<SchemaPtr> select_overloads(const std::vector<std::string>& patterns,
                                        const Catalog& catalog) {
  std::set<std::string> names;
  for (const std::string& pattern : patterns) {
    if (pattern.starts_with('@')) {
      const std::string path = pattern.substr(1);
      names.merge(listed_overloads(read_text_file(path, 1), path, catalog));
    } else {
      for (std::string& name : matching_names(pattern, catalog)) names.insert(std::move(name));
    }
  }
  if (names.empty()) throw InputError("--op {} names no operator", join(patterns, " "));
  std::vector<SchemaPtr> overloads;
  for (const std::string& name : names) overloads.push_back(catalog.at(name));
  return overloads;
}

bool names_only_aten(const std::vector<std::string>& patterns) {
  try {
    if (!patterns.empty()) select_overloads(patterns, Catalog::bundled());
  } catch (const InputError&) {
    return false;
  }
  return std::ranges::none_of(patterns,
                              [](const std::string& one) { return one.starts_with("*:"); });
}

std::vector<SchemaPtr> overloads_of(const Shard& shard, const std::vector<SchemaPtr>& overloads) {
  std::vector<SchemaPtr> own;
  for (std::size_t i = shard.index - 1; i < overloads.size(); i += shard.count)
    own.push_back(overloads[i]);
  return own;
}

std::string usual_reference(const std::string& subject, const Workbench& workbench) {
  const bool has_oracle = subject == "torch-cpu" || subject == "torch-cuda" ||
                          (workbench.is_native(subject) && subject != "oracle");
  return has_oracle ? "oracle" : "torch-cpu";
}

bool PairChoice::has_side(bool native, const Workbench& workbench) const {
  return subjects.empty() || std::ranges::any_of(subjects, [&](const std::string& subject) {
           const std::string other = reference.value_or(usual_reference(subject, workbench));
           return workbench.is_native(subject) == native || workbench.is_native(other) == native;
         });
}

std::vector<Task> plan_tasks(const std::vector<SchemaPtr>& overloads, const PairChoice& choice,
                             Sides& sides) {
  const std::vector<Pair> pairs = chosen_pairs(choice, sides.workbench());
  const auto obstacle = [&](const Schema& schema, const Pair& pair) -> std::optional<std::string> {
    const bool subject_has_it = sides[pair.subject].covers(schema);
    if (sides[pair.reference].covers(schema) && subject_has_it) return std::nullopt;
    return fmt::format("{} does not have this operator",
                       subject_has_it ? pair.reference : pair.subject);
  };
  std::vector<Task> tasks;
  for (const SchemaPtr& schema : overloads) {
    std::vector<Task> own;
    for (const Pair& pair : pairs) {
      if (!choice.subjects.empty() || pair != kCompiledPair || schema->is_custom())
        own.push_back({schema, pair, obstacle(*schema, pair)});
    }
    const auto is_skipped = [](const Task& task) { return task.skipped.has_value(); };
    if (choice.subjects.empty() && !std::ranges::all_of(own, is_skipped))
      std::erase_if(own, is_skipped);
    for (Task& task : own) {
      if (const auto reason = reason_never_called(*schema))
        task.skipped = "never called: " + *reason;
      tasks.push_back(std::move(task));
    }
  }
  return tasks;
}

}  // namespace conform
