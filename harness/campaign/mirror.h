#pragma once

#include "harness/campaign/case_loop.h"

namespace conform {

/// A task on the baseline. It tells the task's examiner what that build does with a failing case,
/// and runs the other cases there too: what fails only there is what has been fixed.
class Mirror {
 public:
  /// Null if the baseline lacks the overload.
  static std::unique_ptr<Mirror> of(const Task& task, CaseLoop& own, Sides& sides);

  Mirror(Task task, CaseLoop& own, Sides& baseline);

  void consider(const Case& one, const Verdict& verdict);
  std::vector<Finding> fixed();

 private:
  void catch_up();

  Task task_;
  const Catalog& catalog_;
  CaseLoop loop_;
  GivenCases waiting_;
};

}  // namespace conform
