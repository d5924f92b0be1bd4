#pragma once

#include "core/run_results.h"

namespace conform {

/// The results that a run is set against.
class EarlierRun {
 public:
  /// The findings that it could not check again count as its own.
  explicit EarlierRun(RunResults earlier);

  const TaskResults& tasks() const { return tasks_; }
  /// Whether a case of the finding is among the calls that passed then.
  bool passed(const Finding& finding) const;
  /// `now` is the summary of the finding's task.
  bool had(const Finding& finding, const OpSummary& now) const;
  /// Drops those of the findings that it did not have.
  void keep_own(std::vector<Finding>& findings) const;
  Changes changes(const TaskResults& now) const;

 private:
  Versions versions_;
  TaskResults tasks_;
};

}  // namespace conform
