#pragma once

#include <set>

#include "core/run_results.h"

namespace conform {

/// What each task of a run has so far, over the run's stages and an unfinished run before it.
class Ledger {
 public:
  void expect(const TaskKey& key) { expected_.insert(key); }
  /// Starts from what an unfinished run had.
  void resume(TaskResults earlier);
  /// Takes the place of what the task had since the last `settle`, and returns all that it has.
  TaskResult& record(TaskResult task);
  /// From here on, results add to those so far.
  void settle();
  /// The task's later results add to these, which are no result by themselves.
  void lay_under(const TaskResult& task);
  /// For each expected task that has no result, one that says so, for that reason.
  std::vector<TaskResult> missing(const std::string& reason) const;

  const TaskResults& tasks() const { return tasks_; }
  std::size_t expected() const { return expected_.size(); }
  const std::set<TaskKey>& finished() const { return finished_; }

 private:
  TaskResults tasks_;
  TaskResults settled_;
  /// What an unfinished run had shown of the tasks that are now made again.
  std::map<TaskKey, std::vector<Finding>> left_over_;
  std::set<TaskKey> expected_;
  std::set<TaskKey> finished_;
};

}  // namespace conform
