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

void add_each(Words& words, const std::string& flag, const Words& values) {
  // Joined, since a value may start with a dash.
  for (const std::string& value : values) words.push_back(flag + "=" + value);
}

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
  Words words{command,
              "--part",
              "--known=none",
              fmt::format("--seed={}", options.check.seed),
              fmt::format("--call-timeout={:.6f}", options.worker.time_limit.count()),
              fmt::format("--call-memory={}", options.worker.memory_bytes >> 20)};
  add_each(words, "--subject", options.pairs.subjects);
  add_each(words, "--import", options.worker.imports);
  add_each(words, "--corpus", options.corpus);
  for (const DType dtype : options.check.dtypes)
    words.push_back(fmt::format("--dtype={}", name(dtype)));
  if (options.pairs.reference) words.push_back("--reference=" + *options.pairs.reference);
  if (options.check.cases) words.push_back(fmt::format("--cases={}", *options.check.cases));
  if (options.no_torch) words.emplace_back("--no-torch");
  if (options.only_minimizes) words.emplace_back("--minimize");
  if (options.command == Command::Check && options.worker.traces) words.emplace_back("--branches");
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
