#include "core/run_results.h"

#include <algorithm>

namespace conform {

bool OpSummary::got_no_turn() const {
  if (cases == 0) return reason == kNoTurn;
  return endings.no_verdict.contains(Gap::NotRun) ||
         (endings.no_verdict.contains(Gap::OutOfTime) && endings.without_verdict() == cases);
}

TaskResults RunResults::by_task() const {
  TaskResults tasks;
  for (const OpSummary& op : ops) tasks[key_of(op)].summary = op;
  for (const Finding& finding : findings) {
    const TaskResult unlisted{{finding.op(), finding.pair}};
    tasks.try_emplace(key_of(finding), unlisted).first->second.findings.push_back(finding);
  }
  return tasks;
}

void RunResults::set_tasks(const TaskResults& tasks) {
  ops.clear();
  findings.clear();
  for (const auto& [key, task] : tasks) {
    ops.push_back(task.summary);
    findings.insert(findings.end(), task.findings.begin(), task.findings.end());
  }
}

void RunResults::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

}  // namespace conform
