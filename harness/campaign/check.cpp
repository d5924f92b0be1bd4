#include "harness/campaign/check.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <limits>
#include <mutex>

#include "core/text.h"
#include "harness/campaign/case_loop.h"
#include "harness/generate/sweep.h"
#include "harness/run/interrupt.h"
#include "harness/triage/causes.h"

namespace conform {
namespace {

/// A short run still meets a good many signatures, and a long one makes the most of each.
std::int64_t cases_per_signature(const Task& task, const Examiner& examiner,
                                 const CheckSettings& settings) {
  constexpr std::int64_t kLeastSignatures = 24;
  constexpr std::int64_t kMostCases = 50;
  constexpr std::int64_t kValueSetsInAGraph = 6;
  if (!examiner.compiles()) return 0;
  if (examiner.has_storage()) return task.schema->is_custom() ? 2 : kValueSetsInAGraph;
  return std::clamp<std::int64_t>(case_budget(task, examiner, settings) / kLeastSignatures, 1,
                                  kMostCases);
}

TaskResult run_task(const Task& task, const CheckSettings& settings, std::uint64_t seed,
                    Sides& sides, const Deadlines& deadlines, const OnResult& on_result) {
  constexpr Seconds kBetweenReports{10};
  constexpr Seconds kLongestDiagnosis{45};
  if (const auto reason = obstacle_to(task)) return skipped(task, *reason);
  const Catalog& catalog = sides.workbench().catalog();
  CaseLoop loop(task, sides, Collector::Keep::Smallest, deadlines);
  // To confirm and trace what a compiler gets wrong takes many compilations.
  if (deadlines.turn && loop.examiner.subject().compiles_graphs()) {
    loop.deadlines.turn = std::min(
        *deadlines.turn, *deadlines.run - std::min(deadlines.share / 6, kLongestDiagnosis));
  }
  const DrawOptions options = draw_options(task, loop.examiner, settings);
  GeneratedCases cases(task.schema, catalog, options, loop.examiner, settings.corpus,
                       seed_of(task, seed), case_budget(task, loop.examiner, settings));
  if (settings.programs.most_calls > 1) {
    cases.make_programs(task.schema, catalog, settings.programs);
  } else if (options.extreme_values) {
    cases.generator().lead_with(sweeps(task.schema, settings.dtypes));
  }
  auto next_report = Clock::now() + kBetweenReports;
  const auto report_now_and_then = [&](const Case& /*one*/, Verdict& /*verdict*/) {
    // Confirming restarts the sides, which would cost one that compiles all that it has compiled.
    if (!on_result || loop.examiner.compiles() || Clock::now() < next_report) return;
    TaskResult partial = loop.result();
    partial.summary.is_cut_short = true;
    on_result(partial);
    next_report = Clock::now() + kBetweenReports;
  };
  loop.run(cases, report_now_and_then);
  // Where a usual budget has shown several faults, or one that it might as well have missed,
  // another is likely to show more. Symbolic sizes cost too much for the second.
  constexpr int kMostRounds = 4;
  const std::int64_t cases_of_a_rare_one = loop.examiner.subject().modes[0].symbolic ? 0 : 3;
  const bool may_go_on =
      !settings.cases && !settings.time && !loop.examiner.compiles() && !loop.examiner.other_build;
  for (int round = 1, causes = 1; may_go_on && round < kMostRounds; ++round) {
    const int before = std::exchange(causes, loop.collector.serious_causes());
    if (causes <= before && loop.collector.serious_causes(cases_of_a_rare_one) == 0) break;
    cases.allow_more(case_budget(task, loop.examiner, settings));
    loop.run(cases, report_now_and_then);
  }
  return loop.result();
}

/// Each task on several jobs at once, with other cases on each.
std::vector<TaskResult> check_in_streams(const std::vector<Task>& tasks, std::size_t streams,
                                         const CheckSettings& settings, const Workbench& workbench,
                                         const OnResult& on_result) {
  std::vector<Task> all;
  for (const Task& task : tasks) all.insert(all.end(), streams, task);
  std::vector<std::optional<TaskResult>> latest(all.size());
  std::vector<TaskResult> results(tasks.size());
  std::mutex mutex;
  const auto run = [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
    const OnResult report = [&](const TaskResult& part) {
      const std::lock_guard lock(mutex);
      latest[index] = part;
      TaskResult& whole = results[index / streams] = {};
      bool is_cut_short = false;
      for (const auto& one : std::span(latest).subspan(index - index % streams, streams)) {
        if (one) merge_task(whole, *one);
        is_cut_short |= !one || one->summary.is_cut_short;
      }
      whole.summary.is_cut_short = is_cut_short;
      if (on_result) on_result(whole);
    };
    const std::uint64_t seed = settings.seed + (std::uint64_t{index % streams} << 40);
    report(run_task(all[index], settings, seed, sides, deadlines, report));
    return TaskResult{};
  };
  run_tasks(all, settings, workbench, {}, run);
  return results;
}

}  // namespace

std::int64_t case_budget(const Task& task, const Examiner& examiner,
                         const CheckSettings& settings) {
  if (settings.cases) return *settings.cases;
  if (settings.time) return std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t kProgramsToCompile = 80;
  if (settings.programs.most_calls > 1 && examiner.compiles()) return kProgramsToCompile;
  // To a compiler a custom operator is one node, with few ways through it.
  constexpr std::int64_t kCasesForOneNode = 40;
  if (task.schema->is_custom() && examiner.subject().compiles_graphs()) return kCasesForOneNode;
  return std::llround(task.share_of_usual *
                      std::min(examiner.subject().usual_cases, examiner.reference().usual_cases));
}

DrawOptions draw_options(const Task& task, const Examiner& examiner,
                         const CheckSettings& settings) {
  const Capabilities& subject = examiner.subject();
  const Capabilities& reference = examiner.reference();
  const bool values = subject.holds_data && reference.holds_data;
  const bool devices = subject.devices == Devices::Labels && !reference.has_own_device();
  const bool for_compilers = values && examiner.compiles() && examiner.has_storage();
  return {.values = values,
          .extreme_values = values && (subject.gives_bounds || reference.gives_bounds ||
                                       (for_compilers && !task.schema->is_custom())),
          .all_dtypes = subject.all_dtypes && reference.all_dtypes,
          .devices = devices,
          .mixed_devices = devices && reference.devices == Devices::Labels && !subject.all_dtypes &&
                           !reference.all_dtypes,
          .huge_sizes = !subject.holds_data && !reference.holds_data,
          .dtypes = settings.dtypes,
          .cases_per_signature = cases_per_signature(task, examiner, settings),
          .for_compilers = for_compilers,
          .for_passes = subject.only_rewrites,
          .without_seeds = settings.without_seeds,
          .chooses = (subject.keeps_state || reference.keeps_state) && !examiner.compiles(),
          .writes = examiner.has_storage(),
          .sees_storage = examiner.has_storage() && subject.keeps_layouts};
}

std::optional<std::string> obstacle_to(const Task& task) {
  return task.skipped ? task.skipped : inexpressible_argument(*task.schema);
}

std::uint64_t seed_of(const Task& task, std::uint64_t seed) {
  return stable_hash(
      join({std::to_string(seed), task.schema->name, task.pair.subject, task.pair.reference}, " "));
}

TaskResult skipped(const Task& task, const std::string& reason) {
  return {{task.schema->name, task.pair, Coverage::Skipped, reason}};
}

std::vector<TaskResult> check(const std::vector<Task>& tasks, const CheckSettings& settings,
                              const Workbench& workbench, const OnResult& on_result) {
  // A count of cases promises the same findings for any number of jobs, and a given case runs once.
  const std::size_t streams = settings.jobs / std::max<std::size_t>(tasks.size(), 1);
  if (streams > 1 && settings.time && !settings.cases && settings.corpus.empty())
    return check_in_streams(tasks, streams, settings, workbench, on_result);
  return run_tasks(tasks, settings, workbench, on_result,
                   [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
                     return run_task(tasks[index], settings, settings.seed, sides, deadlines,
                                     on_result);
                   });
}

std::vector<TaskResult> run_tasks(
    const std::vector<Task>& tasks, const CheckSettings& settings, const Workbench& workbench,
    const OnResult& on_result,
    const std::function<TaskResult(std::size_t, Sides&, const Deadlines&)>& run) {
  const auto start = Clock::now();
  const int jobs = static_cast<int>(std::min<std::size_t>(settings.jobs, tasks.size()));
  // Each task gets an even share of the time that is left, so what one does not use is passed on.
  const auto deadlines_of = [&](std::size_t index) -> Deadlines {
    if (!settings.time) return {};
    const auto end = start + *settings.time;
    const auto waiting = std::count_if(tasks.begin() + index, tasks.end(),
                                       [](const Task& task) { return !task.skipped; });
    const std::int64_t rounds = std::max<std::int64_t>(1, (waiting + jobs - 1) / jobs);
    return Deadlines::of_share((end - Clock::now()) / rounds, end);
  };

  std::vector<TaskResult> results(tasks.size());
  std::atomic<std::size_t> next = 0;

  const auto work = [&] {
    Sides sides(workbench);
    for (std::size_t index = next++; index < tasks.size(); index = next++) {
      results[index] = run(index, sides, deadlines_of(index));
      if (on_result) on_result(results[index]);
    }
  };
  std::vector<std::future<void>> others;
  for (int job = 1; job < jobs; ++job) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& job : others) job.get();
  return results;
}

}  // namespace conform
