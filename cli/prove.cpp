#include <algorithm>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/error.h"
#include "harness/campaign/recheck.h"
#include "reports/journal.h"
#include "reports/layout.h"

namespace conform {

int run_prove(const Options& options, Workbench& workbench) {
  const auto holds_results = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(std::filesystem::path(path) / kJournalName, ignored);
  };
  if (!std::ranges::all_of(options.paths, holds_results))
    return run_stored_cases(options, workbench);

  const RunResults earlier = merged_results(options.paths);
  TaskResults kept = earlier.by_task();
  TaskResults due;
  std::set<Pair> pairs;
  for (auto& [key, task] : kept) {
    for (Finding& finding : std::exchange(task.findings, {})) {
      finding.is_old &= finding.since.has_value();
      const bool is_due = earlier.from_files || finding.weight() >= options.fail_on;
      (is_due ? due[key] : task).findings.push_back(std::move(finding));
      if (is_due) pairs.insert(key.second);
    }
  }
  std::vector<PairChoice> choices;
  for (const Pair& pair : pairs) choices.push_back({{pair.subject}, pair.reference});
  const std::unique_ptr<Session> session = start_session(options, choices, workbench);
  RunResults& run = session->run();
  run.from_files = earlier.from_files;
  run.complete = earlier.complete;
  run.seed = earlier.seed;
  run.fails_only_on_regressions |= earlier.fails_only_on_regressions;

  std::vector<Task> tasks;
  Sides sides(workbench);
  due = safe_to_run(std::move(due), options.paths[0], *session);
  for (const auto& [key, task] : due) {
    const auto& [op, pair] = key;
    std::ranges::move(
        plan_tasks({workbench.catalog().at(op)}, {{pair.subject}, pair.reference}, sides),
        std::back_inserter(tasks));
  }
  session->open(tasks);
  session->show_progress(/*counts_tasks=*/true, options.check.time);
  CheckSettings settings = options.check;
  if (settings.time) *settings.time -= time_running();
  std::mutex mutex;
  std::int64_t gone = 0;
  recheck(tasks, due, settings, workbench, Recheck::AndDiagnose, [&](const TaskResult& again) {
    const std::lock_guard lock(mutex);
    if (again.summary.is_cut_short) return;
    std::vector<Finding>& findings = due.at(key_of(again.summary)).findings;
    gone += std::ssize(findings) - std::ssize(again.findings);
    findings = again.findings;
  });
  if (gone > 0)
    run.note(fmt::format("Left out {} that no longer showed.", counted(gone, "finding")));
  for (auto& [key, task] : kept) {
    std::ranges::move(due[key].findings, std::back_inserter(task.findings));
    session->record(std::move(task));
  }
  return session->finish();
}

}  // namespace conform
