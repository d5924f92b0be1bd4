#pragma once

#include "harness/campaign/plan.h"

namespace conform {

/// What to check of a build that differs from its baseline.
struct ChangedCode {
  std::vector<std::string> patterns;  ///< as for --op; never empty
  std::vector<std::string> notes;
  bool is_only_python = true;
  /// Those of them that reach the change only by way of nearer ones.
  std::set<std::string> remote;

  /// Gives the cases to the tasks that are nearest to the change, and notes what the others lose.
  void apportion(std::vector<Task>& tasks, const PairChoice& pairs, Sides& sides,
                 RunResults& run) const;
};

/// Compares the two builds, and leaves the functions that differ with the workbench.
ChangedCode changed_code(Workbench& workbench, const PairChoice& pairs);

}  // namespace conform
