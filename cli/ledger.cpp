#include "cli/ledger.h"

#include <algorithm>
#include <utility>

#include "harness/triage/causes.h"

namespace conform {

void Ledger::resume(TaskResults earlier) {
  tasks_ = std::move(earlier);
  const auto is_unfinished = [](const OpSummary& op) {
    return op.is_cut_short || op.got_no_turn();
  };
  std::erase_if(tasks_, [&](const auto& task) {
    return is_unfinished(task.second.summary) && task.second.findings.empty();
  });
  for (const auto& [key, task] : tasks_) {
    if (is_unfinished(task.summary)) {
      left_over_[key] = task.findings;
    } else {
      finished_.insert(key);
    }
  }
}

TaskResult& Ledger::record(TaskResult task) {
  const TaskKey key = key_of(task.summary);
  if (const auto settled = settled_.find(key); settled != settled_.end()) {
    const TaskResult later = std::exchange(task, settled->second);
    merge_task(task, later);
  }
  for (const Finding& shown : left_over_[key]) {
    const auto covers_it = [&](const Finding& one) { return explains(one, shown.evidence); };
    if (std::ranges::none_of(task.findings, covers_it)) task.findings.push_back(shown);
  }
  if (!task.summary.is_cut_short) finished_.insert(key);
  return tasks_[key] = std::move(task);
}

void Ledger::settle() {
  for (const auto& [key, task] : tasks_) settled_[key] = task;
  finished_.clear();
}

void Ledger::lay_under(const TaskResult& task) {
  const auto [settled, is_first] = settled_.try_emplace(key_of(task.summary), task);
  if (!is_first) merge_task(settled->second, task);
}

std::vector<TaskResult> Ledger::missing(const std::string& reason) const {
  std::vector<TaskResult> lost;
  for (const auto& [op, pair] : expected_) {
    if (tasks_.contains({op, pair})) continue;
    lost.push_back({{.op = op,
                     .pair = pair,
                     .status = Coverage::Skipped,
                     .reason = reason,
                     .is_cut_short = true}});
  }
  return lost;
}

}  // namespace conform
