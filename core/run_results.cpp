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
    const TaskResult unlisted{{finding.op(), finding.pair, Coverage::Skipped,
                               "met only in the programs of other operators"}};
    tasks.try_emplace(key_of(finding), unlisted).first->second.findings.push_back(finding);
  }
  return tasks;
}

void RunResults::set_tasks(const TaskResults& tasks) {
  ops.clear();
  findings.clear();
  std::vector<Finding> strays;
  for (const auto& [key, task] : tasks) {
    ops.push_back(task.summary);
    for (const Finding& finding : task.findings)
      (key_of(finding) == key ? findings : strays).push_back(finding);
  }
  // The programs of several tasks may have shrunk to one finding.
  std::set<std::string> ids;
  for (std::size_t i = 0; !strays.empty() && i < findings.size(); ++i) ids.insert(findings[i].id());
  for (Finding& stray : strays) {
    if (ids.insert(stray.id()).second) findings.push_back(std::move(stray));
  }
}

void RunResults::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

}  // namespace conform
