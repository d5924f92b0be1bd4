#include "harness/triage/earlier_run.h"

#include <algorithm>

#include "core/case_file.h"
#include "core/text.h"
#include "harness/triage/causes.h"

namespace conform {
namespace {

const TaskResult& task_in(const TaskResults& tasks, const TaskKey& key) {
  static const TaskResult kNothing;
  const auto found = tasks.find(key);
  return found == tasks.end() ? kNothing : found->second;
}

bool has_passed(const Finding& finding, const OpSummary& op) {
  if (op.passed.empty() || finding.evidence.intermittent || !finding.evidence.earlier.empty())
    return false;
  // Its case file spells out its values.
  const std::string texts[]{arguments_text(finding.evidence.call),
                            arguments_text(spell_out_values(finding.evidence.call))};
  return std::ranges::any_of(op.passed, [&](const PassedCall& call) {
    return std::ranges::count(texts, call.arguments) > 0 &&
           std::ranges::count(call.modes, finding.evidence.mode.name) > 0;
  });
}

bool is_listed_as_fixed(const Finding& old, const OpSummary& now) {
  return std::ranges::any_of(now.fixed, [&](const Finding& one) { return subsumes(one, old); });
}

/// The shrinker got further this time.
bool is_a_smaller_case(const Finding& finding, const Finding& old) {
  const bool has_other_origin = finding.origin() != nullptr && old.origin() != nullptr &&
                                finding.origin()->site.function != old.origin()->site.function;
  return subsumes(finding, old) && !has_other_origin;
}

bool carries_on(const Finding& finding, const Finding& old) {
  return finding.cause() == old.cause() || subsumes(old, finding) ||
         (finding.kind() == old.kind() && finding.evidence.call == old.evidence.call);
}

}  // namespace

EarlierRun::EarlierRun(RunResults earlier) : versions_(earlier.versions) {
  if (earlier.changes)
    std::ranges::move(earlier.changes->unchecked, std::back_inserter(earlier.findings));
  for (Finding& finding : earlier.findings) {
    finding.since = finding.evidence.since = std::nullopt;
    finding.is_old = false;
  }
  tasks_ = earlier.by_task();
}

bool EarlierRun::passed(const Finding& finding) const {
  if (finding.evidence.intermittent || !finding.evidence.earlier.empty()) return false;
  const OpSummary& then = task_in(tasks_, key_of(finding)).summary;
  return has_passed(finding, then) || std::ranges::any_of(then.passed, [&](const PassedCall& call) {
           return finding.outline.failing.contains(digest_of(call.arguments)) &&
                  std::ranges::count(call.modes, finding.evidence.mode.name) > 0;
         });
}

bool EarlierRun::had(const Finding& finding, const OpSummary& now) const {
  return std::ranges::any_of(task_in(tasks_, key_of(finding)).findings, [&](const Finding& old) {
    return carries_on(finding, old) ||
           (is_a_smaller_case(finding, old) && !is_listed_as_fixed(old, now));
  });
}

void EarlierRun::keep_own(std::vector<Finding>& findings) const {
  std::erase_if(findings, [&](const Finding& one) {
    return std::ranges::count(task_in(tasks_, key_of(one)).findings, one.id(), &Finding::id) == 0;
  });
}

Changes EarlierRun::changes(const TaskResults& now) const {
  Changes changes{versions_};
  const auto is_open = [](const Finding& old, const TaskResult& task) {
    return std::ranges::any_of(task.findings,
                               [&](const Finding& one) { return carries_on(one, old); });
  };
  for (const auto& [key, task] : now) {
    for (const Finding& old : task.summary.fixed) {
      if (!is_open(old, task)) changes.fixed.push_back(old);
    }
  }
  for (const auto& [key, then] : tasks_) {
    const TaskResult& task = task_in(now, key);
    for (const Finding& old : then.findings) {
      const auto takes_its_place = [&](const Finding& one) { return subsumes(one, old); };
      if (is_open(old, task) || is_listed_as_fixed(old, task.summary)) continue;
      if (has_passed(old, task.summary)) {
        changes.fixed.push_back(old);
      } else if (std::ranges::none_of(task.findings, takes_its_place)) {
        changes.unchecked.push_back(old);
      }
    }
  }
  return changes;
}

}  // namespace conform
