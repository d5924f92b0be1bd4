#pragma once

#include <set>

#include "core/run_results.h"

namespace conform {

/// The findings of an earlier run, for a later one to be set against.
class Baseline {
 public:
  /// Those that the earlier run could not check again count as its own.
  explicit Baseline(RunResults earlier);

  const TaskResults& tasks() const { return tasks_; }
  bool had(const Finding& finding) const;
  /// A finding that `now` lacks is fixed if its task is among the `checked`.
  Changes changes(const TaskResults& now, const std::set<TaskKey>& checked) const;

 private:
  Versions versions_;
  TaskResults tasks_;
};

}  // namespace conform
