#pragma once

#include <functional>

#include "core/run_results.h"
#include "harness/campaign/deadlines.h"
#include "harness/campaign/plan.h"
#include "harness/generate/draw.h"
#include "harness/generate/programs/program_generator.h"
#include "harness/run/examiner.h"
#include "harness/run/interrupt.h"

namespace conform {

struct CheckSettings {
  std::uint64_t seed = 1;
  std::optional<std::int64_t> cases;  ///< for each task
  std::optional<Seconds> time;        ///< for all of them
  int jobs = 1;
  std::vector<DType> dtypes;
  std::vector<Call> corpus;
  bool without_seeds = false;
  ProgramOptions programs;
};

/// Gets a task's results when it ends, and now and then those so far, marked as cut short. Several
/// jobs may call it at once.
using OnResult = std::function<void(const TaskResult&)>;

/// Generates, compares and shrinks. The results are in the order of the tasks. Without a time
/// budget they depend on the seed alone: each task has its own stream of choices and fresh
/// processes.
std::vector<TaskResult> check(const std::vector<Task>& tasks, const CheckSettings& settings,
                              const Workbench& workbench, const OnResult& on_result = {});

/// Shares the tasks among the jobs and the time among the tasks. `run` gets a task's index.
std::vector<TaskResult> run_tasks(
    const std::vector<Task>& tasks, const CheckSettings& settings, const Workbench& workbench,
    const OnResult& on_result,
    const std::function<TaskResult(std::size_t, Sides&, const Deadlines&)>& run);

std::int64_t case_budget(const Task& task, const Examiner& examiner, const CheckSettings& settings);
DrawOptions draw_options(const Task& task, const Examiner& examiner, const CheckSettings& settings);

/// Why no call can be made for the task, if so.
std::optional<std::string> obstacle_to(const Task& task);
/// The task's own stream of choices.
std::uint64_t seed_of(const Task& task, std::uint64_t seed);
TaskResult skipped(const Task& task, const std::string& reason);

}  // namespace conform
