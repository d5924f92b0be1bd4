#include <algorithm>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/error.h"
#include "harness/triage/causes.h"
#include "reports/finding_text.h"
#include "reports/journal.h"

namespace conform {
namespace {

template <typename Item>
void append(std::vector<Item>& all, const std::vector<Item>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

void append_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  std::set<std::string> seen(all.begin(), all.end());
  for (const std::string& one : more) {
    if (seen.insert(one).second) all.push_back(one);
  }
}

void add_heading(RunResults& all, const RunResults& one) {
  all.complete &= one.complete;
  all.seconds += one.seconds;
  all.fails_only_on_regressions |= one.fails_only_on_regressions;
  append_new(all.notes, one.notes);
  append_new(all.imports, one.imports);
  append(all.imported_subjects, one.imported_subjects);
  append(all.shards, one.shards);
  if (!one.changes) return;
  if (!all.changes) all.changes = Changes{one.changes->versions};
  append(all.changes->fixed, one.changes->fixed);
  append(all.changes->unchecked, one.changes->unchecked);
}

void add_versions(RunResults& all, const RunResults& one, const std::string& folder) {
  for (const auto& [part, version] : one.versions) {
    if (all.versions.try_emplace(part, version).first->second == version || part == "conform")
      continue;
    throw InputError(
        "{} is of {} {}, and an earlier folder of {}: to compare the two, put one after --against",
        folder, part, version, all.versions[part]);
  }
}

void note_missing_shards(RunResults& run) {
  const std::set<Shard> present(run.shards.begin(), run.shards.end());
  std::set<Shard> missing;
  std::set<std::pair<int, std::string>> wholes;
  for (Shard shard : present) {
    if (missing.size() > kMostShards || !wholes.emplace(shard.count, shard.whole).second) continue;
    for (shard.index = 1; shard.index <= shard.count; ++shard.index) {
      if (!present.contains(shard)) missing.insert(shard);
    }
  }
  std::vector<std::string> names;
  for (const Shard& shard : missing)
    names.push_back(fmt::format("{}/{}", shard.index, shard.count));
  if (names.empty()) return;
  run.complete = false;
  run.note(fmt::format("Missing shards: {}.", first_few(names, 20)));
}

}  // namespace

RunResults merged_results(const std::vector<std::string>& folders) {
  RunResults all;
  TaskResults tasks;
  std::set<std::filesystem::path> seen;
  for (const std::string& folder : folders) {
    const RunResults one = read_results(folder);
    if (!seen.insert(std::filesystem::canonical(folder)).second) continue;
    if (seen.size() == 1)
      all = {.seed = one.seed,
             .python = one.python,
             .known = one.known,
             .key = one.key,
             .other_python = one.other_python,
             .environment = one.environment,
             .baseline = one.baseline};
    add_versions(all, one, folder);
    add_heading(all, one);
    for (auto& [key, task] : one.by_task()) {
      const auto [place, is_new] = tasks.try_emplace(key, task);
      if (!is_new) merge_task(place->second, task);
    }
  }
  if (seen.size() > 1) all.key.clear();
  all.set_tasks(tasks);
  note_missing_shards(all);
  return all;
}

int run_report(const Options& options) {
  RunResults run = merged_results(options.paths);
  std::optional<KnownList> known;
  if (options.known) {
    known = known_list(options);
    known->set_torch_version(run.versions.contains("torch") ? run.versions["torch"] : "");
    run.known = *options.known;
  }
  Judge judge(options, std::move(known), nullptr);
  if (!options.against.empty()) {
    judge.set_against(merged_results(options.against));
    run.baseline.clear();
    run.fails_only_on_regressions = options.only_regressions;
    for (OpSummary& op : run.ops) judge.earlier()->keep_own(op.fixed);
    if (options.only_regressions) {
      run.note(
          "A report runs nothing, so it sees a regression only in a call that both runs have made. "
          "A check with --against replays the earlier run's.");
    }
  }
  TaskResults tasks = run.by_task();
  Session session(options, std::move(run), std::move(judge));
  session.open({});
  for (auto& [key, task] : tasks) session.record(std::move(task));
  return session.finish();
}

}  // namespace conform
