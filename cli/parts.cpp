#include "cli/parts.h"

#include "cli/scripts.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "harness/worker/process.h"
#include "reports/finding_text.h"
#include "reports/journal.h"

namespace conform {
namespace {

using Words = std::vector<std::string>;

Words overloads_in(const std::vector<Task>& tasks) {
  std::set<std::string> names;
  for (const Task& task : tasks) names.insert(task.schema->name);
  return {names.begin(), names.end()};
}

Words command_line(const std::string& command, const Options& options,
                   const std::vector<Task>& tasks, std::optional<Seconds> time) {
  Words words;
  if (options.scheduler.empty()) {
    words = local_part(command, options);
    if (time) words.push_back(fmt::format("--time={:.3f}", std::max(time->count(), 0.001)));
    words.emplace_back("--op");
  } else {
    Words part = part_of(command, options);
    part.push_back(fmt::format("--jobs={}", options.jobs_were_named ? options.check.jobs : 1));
    const Json order{{"scheduler", options.scheduler},
                     {"program", own_program().string()},
                     {"words", part},
                     {"seconds", time ? Json(time->count()) : Json()}};
    words = {options.worker.python, "-c", std::string(embedded_text(script_files(), "cluster.py")),
             dump_json(order)};
  }
  for (std::string& name : overloads_in(tasks)) words.push_back(std::move(name));
  return words;
}

}  // namespace

std::vector<std::string> part_of(const std::string& command, const Options& options) {
  // A run may choose its seed and its corpus itself, so these are not passed on as given.
  Words words{command, "--part", "--known=none", fmt::format("--seed={}", options.check.seed)};
  for (const std::string& folder : options.corpus) words.push_back("--corpus=" + folder);
  words.insert(words.end(), options.inherited.begin(), options.inherited.end());
  return words;
}

std::vector<std::string> local_part(const std::string& command, const Options& options) {
  Words words = part_of(command, options);
  words.insert(words.begin(), own_program());
  words.push_back(fmt::format("--jobs={}", options.check.jobs));
  if (options.python_was_named) words.push_back("--python=" + options.worker.python);
  return words;
}

void run_elsewhere(const std::string& command, const Options& options,
                   const std::vector<Task>& tasks, std::optional<Seconds> time, Session& session) {
  if (tasks.empty() || is_interrupted()) return;
  std::set<TaskKey> wanted;
  for (const Task& task : tasks) wanted.insert(key_of(task));
  const double start = time_running().count();
  bool has_results = false;
  const int status =
      run_command(command_line(command, options, tasks, time), [&](const std::string& line) {
        JournalReader reader;
        if (std::optional<TaskResult> task = reader.read(line);
            task && wanted.contains(key_of(task->summary))) {
          task->summary.reach.delay(start);
          session.record(*std::move(task));
          has_results = true;
        }
        if (!reader.has_heading) return;
        for (std::string& note : reader.run.notes) session.run().note(std::move(note));
        if (reader.run.versions == session.run().versions) return;
        session.leave_out(fmt::format("a worker has {}, and not {}",
                                      versions_text(reader.run.versions),
                                      versions_text(session.run().versions)));
      });
  if (status == kClean || is_interrupted()) return;
  const std::string what = options.scheduler.empty() ? "conform " + command : "the Dask client";
  if (!has_results && options.command != Command::Nightly)
    throw InputError("{} ended with status {}", what, status);
  session.run().note(
      fmt::format("A share of the run is missing: {} ended with status {}.", what, status));
  session.run().complete = false;
}

}  // namespace conform
