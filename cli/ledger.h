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
  /// The same, and the tasks finished so far are those that count as `checked`.
  void settle_as_recheck();
  /// Whether each expected task has a result. The others are entered as skipped for that reason.
  bool close(const std::string& reason);

  const TaskResults& tasks() const { return tasks_; }
  std::size_t expected() const { return expected_.size(); }
  const std::set<TaskKey>& finished() const { return finished_; }
  /// The tasks that tell whether an earlier finding is fixed.
  std::set<TaskKey> checked() const;

 private:
  TaskResults tasks_;
  TaskResults settled_;
  /// What an unfinished run had shown of the tasks that are now made again.
  std::map<TaskKey, std::vector<Finding>> left_over_;
  std::set<TaskKey> expected_;
  std::set<TaskKey> finished_;
  std::optional<std::set<TaskKey>> rechecked_;
};

}  // namespace conform
