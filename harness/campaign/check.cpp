#include "harness/campaign/check.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <limits>

#include "core/text.h"
#include "harness/campaign/case_stream.h"
#include "harness/campaign/collector.h"
#include "harness/campaign/tally.h"
#include "harness/generate/generator.h"
#include "harness/generate/sweep.h"
#include "harness/run/interrupt.h"

namespace conform {
namespace {

/// A short run still meets a good many signatures, and a long one makes the most of each.
std::int64_t cases_per_signature(const Examiner& examiner, const CheckSettings& settings) {
  constexpr std::int64_t kLeastSignatures = 24;
  constexpr std::int64_t kMostCases = 50;
  if (!examiner.compiles()) return 0;
  return std::clamp<std::int64_t>(case_budget(examiner, settings) / kLeastSignatures, 1,
                                  kMostCases);
}

TaskResult run_task(const Task& task, const CheckSettings& settings, const Catalog& catalog,
                    Sides& sides, const Deadlines& deadlines, const OnResult& on_result) {
  constexpr Seconds kBetweenReports{10};
  if (const auto reason = obstacle_to(task)) return skipped(task, *reason);
  Tally tally(task);
  if (must_stop(deadlines.run)) return {tally.summary()};

  Examiner examiner(sides[task.pair.subject], sides[task.pair.reference]);
  const DrawOptions options = draw_options(examiner, settings);
  Generator generator(task.schema, catalog, options,
                      [&](const Call& call) { return examiner.ask_reference(call); });
  generator.start_from(settings.corpus);
  if (options.extreme_values) generator.lead_with(sweeps(task.schema, settings.dtypes));
  const auto choices = random_choices(seed_of(task, settings.seed));
  Collector collector(examiner, Collector::Keep::Smallest, deadlines.run);
  const auto so_far = [&] {
    TaskResult result{tally.summary()};
    result.findings = collector.confirmed(result.summary);
    return result;
  };
  auto next_report = Clock::now() + kBetweenReports;
  CaseStream stream(generator, *choices, examiner, case_budget(examiner, settings));
  while (!stream.is_over() && !must_stop(deadlines.turn) && !tally.reason_to_stop()) {
    const auto [drawn, verdict] = stream.next();
    tally.count(drawn.call, verdict);
    for (const Evidence& evidence : verdict.evidence) {
      collector.add(evidence, drawn.origin > Origin::InStep);
    }
    // Confirming restarts the sides, which would cost one that compiles all that it has compiled.
    if (on_result && !examiner.compiles() && Clock::now() > next_report) {
      TaskResult partial = so_far();
      partial.summary.is_cut_short = true;
      on_result(partial);
      next_report = Clock::now() + kBetweenReports;
    }
  }
  return so_far();
}

}  // namespace

std::int64_t case_budget(const Examiner& examiner, const CheckSettings& settings) {
  if (settings.cases) return *settings.cases;
  if (settings.time) return std::numeric_limits<std::int64_t>::max();
  return std::min(examiner.subject().usual_cases, examiner.reference().usual_cases);
}

DrawOptions draw_options(const Examiner& examiner, const CheckSettings& settings) {
  const Capabilities& subject = examiner.subject();
  const Capabilities& reference = examiner.reference();
  const bool values = subject.holds_data && reference.holds_data;
  const bool devices = subject.devices == Devices::Labels && reference.devices != Devices::Own;
  return {.values = values,
          .extreme_values = values && (subject.gives_bounds || reference.gives_bounds),
          .all_dtypes = subject.all_dtypes && reference.all_dtypes,
          .devices = devices,
          .mixed_devices = devices && reference.devices == Devices::Labels && !subject.all_dtypes &&
                           !reference.all_dtypes,
          .huge_sizes = !subject.holds_data && !reference.holds_data,
          .dtypes = settings.dtypes,
          .cases_per_signature = cases_per_signature(examiner, settings)};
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
  return run_tasks(tasks, settings, workbench, on_result,
                   [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
                     return run_task(tasks[index], settings, workbench.catalog(), sides, deadlines,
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
    return {Clock::now() + (end - Clock::now()) / rounds, end};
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
