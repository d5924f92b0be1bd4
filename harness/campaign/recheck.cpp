#include "harness/campaign/recheck.h"

#include <algorithm>

#include "harness/campaign/case_loop.h"
#include "harness/campaign/diagnose.h"
#include "harness/triage/causes.h"

namespace conform {
namespace {

/// A kernel that overruns its data dies on some tries only. That can hide any finding, which should
/// not pass for fixed one night and new the next.
constexpr int kTriesForAFix = 3;

/// If it shows just as before, the finding gets the fresh evidence. If its error is now worded
/// otherwise, the loop's collector makes a finding of that.
Retrial retry_finding(CaseLoop& loop, const Call& call, Finding& finding, bool& is_the_same) {
  Retrial told = Retrial::Untold;
  const auto look = [&](const Case& /*one*/, Verdict& verdict) {
    told = std::min(told, retrial_of(verdict, finding.evidence.mismatch));
    std::erase_if(verdict.evidence,
                  [&](const Evidence& one) { return one.mismatch.kind != finding.kind(); });
    for (Evidence& evidence : verdict.evidence) {
      is_the_same = evidence.mismatch.symptom == finding.evidence.mismatch.symptom;
      if (!is_the_same) {
        if (told == Retrial::Shows && !evidence.since) evidence.since = Since::Existing;
        continue;
      }
      evidence.subject.past = evidence.reference.past = nullptr;
      evidence.has_backward = finding.evidence.has_backward;
      evidence.is_given = finding.evidence.is_given;
      if (!evidence.since) evidence.since = finding.evidence.since;
      finding.evidence = std::move(evidence);
      return verdict.evidence.clear();
    }
  };
  const Case one{{call, Origin::Given}, true, finding.evidence.earlier};
  for (int tried = 0; tried < kTriesForAFix && told != Retrial::Shows; ++tried) {
    if (must_stop(loop.deadlines.run)) return Retrial::Untold;
    if (tried > 0) loop.examiner.restart();
    loop.run_one(one, look);
  }
  return told;
}

/// Leaves of a verdict what shows in a mode in which the call had passed.
void keep_regressions(Examiner& examiner, const PassedCall& passed, Verdict& verdict) {
  for (Evidence& evidence : std::exchange(verdict.evidence, {})) {
    for (const Mode& mode : examiner.subject().modes) {
      if (std::ranges::count(passed.modes, mode.name) == 0) continue;
      std::optional<Evidence> shown = evidence;
      if (std::exchange(shown->mode, mode).name != mode.name)
        shown = examiner.reproduce(evidence.call, *shown);
      if (!shown) continue;
      if (!examiner.other_build) shown->since = Since::Regressed;
      verdict.evidence.push_back(*std::move(shown));
      break;
    }
  }
}

/// Returns those for which no time was left.
std::vector<PassedCall> replay_passed(CaseLoop& loop, const Task& task, const Catalog& catalog,
                                      const std::vector<PassedCall>& passed) {
  GivenCases given;
  std::deque<PassedCall> waiting;
  for (const PassedCall& one : passed) {
    if (std::optional<Call> call = call_from(catalog, task.schema->name, one.arguments)) {
      given.add(*std::move(call));
      waiting.push_back(one);
    }
  }
  loop.run(given, [&](const Case& /*one*/, Verdict& verdict) {
    keep_regressions(loop.examiner, waiting.front(), verdict);
    if (verdict.no_verdict && verdict.no_verdict->gap == Gap::NotRun)
      waiting.push_back(waiting.front());
    waiting.pop_front();
  });
  return {waiting.begin(), waiting.end()};
}

TaskResult recheck_task(const Task& task, const TaskResult& earlier, Sides& sides,
                        const Deadlines& deadlines, Recheck depth) {
  CaseLoop loop(task, sides, Collector::Keep::AsGiven, deadlines);
  TaskResult result{
      {task.schema->name, task.pair, Coverage::Skipped, "only earlier calls were run"}};
  OpSummary& summary = result.summary;
  if (depth == Recheck::WithPassedCalls)
    summary.passed = replay_passed(loop, task, sides.workbench().catalog(), earlier.summary.passed);
  summary.is_cut_short = !summary.passed.empty();
  for (Finding finding : earlier.findings) {
    const std::optional<Call> call = rebound(finding.evidence.call, sides.workbench().catalog());
    // That one which needs luck does not show this time says nothing.
    bool is_the_same = finding.evidence.intermittent.has_value();
    if (call && !is_the_same && retry_finding(loop, *call, finding, is_the_same) == Retrial::Passes)
      summary.fixed.push_back(finding);
    if (!call || !is_the_same) continue;
    if (depth == Recheck::WithPassedCalls) {
      finding.count = 1;
      finding.outline.failing.clear();
      finding.outline.examples.clear();
    }
    if (depth == Recheck::AndDiagnose) finding.proof.reset();
    if (depth == Recheck::AndDiagnose || !finding.diagnosis)
      diagnose(loop.examiner, finding, nullptr);
    result.findings.push_back(std::move(finding));
  }
  summary.is_cut_short |= must_stop(deadlines.run);
  TaskResult found = loop.result();
  loop.examiner.restart();
  for (Finding& finding : found.findings) {
    finding.outline.examples.clear();
    merge_finding(result.findings, std::move(finding));
  }
  std::ranges::move(found.summary.passed, std::back_inserter(summary.passed));
  return result;
}

}  // namespace

void recheck(const std::vector<Task>& tasks, const TaskResults& earlier,
             const CheckSettings& settings, const Workbench& workbench, Recheck depth,
             const OnResult& on_result) {
  std::vector<Task> due = tasks;
  std::erase_if(due, [&](const Task& task) {
    const auto found = earlier.find(key_of(task));
    return task.skipped || found == earlier.end() ||
           (found->second.findings.empty() && found->second.summary.passed.empty());
  });
  run_tasks(due, settings, workbench, on_result,
            [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
              const Task& task = due[index];
              return recheck_task(task, earlier.at(key_of(task)), sides, deadlines, depth);
            });
}

}  // namespace conform
