#pragma once

#include "harness/campaign/check.h"

namespace conform {

enum class Recheck { WithPassedCalls, AndDiagnose };

/// Runs the case of each earlier finding of these tasks. One that shows again keeps its id, and one
/// that passes is among the `fixed`. A call that passed then and fails now is a regression. A task
/// counts as cut short unless all of that was tried.
void recheck(const std::vector<Task>& tasks, const TaskResults& earlier,
             const CheckSettings& settings, const Workbench& workbench, Recheck depth,
             const OnResult& on_result);

}  // namespace conform
