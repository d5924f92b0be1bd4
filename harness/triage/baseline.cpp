#include "harness/triage/baseline.h"

#include <algorithm>

#include "harness/triage/causes.h"

namespace conform {
namespace {

template <typename Predicate>
bool has_finding(const TaskResults& tasks, const TaskKey& key, const Predicate& fits) {
  const auto task = tasks.find(key);
  return task != tasks.end() && std::ranges::any_of(task->second.findings, fits);
}

}  // namespace

Baseline::Baseline(RunResults earlier) : versions_(earlier.versions) {
  if (earlier.changes)
    std::ranges::move(earlier.changes->unchecked, std::back_inserter(earlier.findings));
  tasks_ = earlier.by_task();
}

bool Baseline::had(const Finding& finding) const {
  return has_finding(tasks_, key_of(finding), [&](const Finding& old) {
    return old.cause() == finding.cause() || subsumes(old, finding);
  });
}

Changes Baseline::changes(const TaskResults& now, const std::set<TaskKey>& checked) const {
  Changes changes{versions_};
  for (const auto& [key, task] : tasks_) {
    for (Finding old : task.findings) {
      const auto carries_it_on = [&](const Finding& one) {
        return one.cause() == old.cause() || subsumes(one, old) || subsumes(old, one);
      };
      if (has_finding(now, key, carries_it_on)) continue;
      old.is_old = false;
      (checked.contains(key) ? changes.fixed : changes.unchecked).push_back(std::move(old));
    }
  }
  return changes;
}

}  // namespace conform
