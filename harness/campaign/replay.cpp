#include "harness/campaign/replay.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/case_loop.h"
#include "harness/campaign/diagnose.h"

namespace conform {
namespace {

TaskResult recheck_task(const Task& task, const std::vector<Finding>& earlier, Sides& sides,
                        const Deadlines& deadlines, Recheck depth) {
  CaseLoop loop(task, sides, Collector::Keep::AsGiven, deadlines);
  TaskResult result{
      {task.schema->name, task.pair, Coverage::Skipped, "only earlier findings were run"}};
  bool is_unsettled = false;
  for (Finding finding : earlier) {
    Case one{{.origin = Origin::Given}, true, finding.evidence.earlier};
    try {
      one.drawn.call = bind_arguments(task.schema, named_arguments(finding.evidence.call));
    } catch (const InputError&) {
      continue;  // its arguments are gone, and the finding with them
    }
    // That it does not show this time says nothing.
    bool shows = finding.evidence.intermittent.has_value();
    const auto look = [&](const Case& /*one*/, Verdict& verdict) {
      is_unsettled |= verdict.no_verdict && verdict.no_verdict->gap == Gap::NotRun;
      for (Evidence& evidence : std::exchange(verdict.evidence, {})) {
        if (evidence.mismatch.kind != finding.kind() ||
            evidence.mismatch.symptom != finding.evidence.mismatch.symptom)
          continue;
        evidence.subject.past = evidence.reference.past = nullptr;
        evidence.has_backward = finding.evidence.has_backward;
        evidence.is_given = finding.evidence.is_given;
        finding.evidence = std::move(evidence);
        shows = true;
      }
    };
    // A kernel that overruns its data dies on some tries only. That can hide any finding, which
    // should not pass for fixed one night and new the next.
    constexpr int kTries = 3;
    for (int tried = 0; tried < kTries && !shows && !must_stop(deadlines.run); ++tried) {
      if (tried > 0) loop.examiner.restart();
      loop.run_one(one, look);
    }
    if (!shows) continue;
    if (depth == Recheck::Only) finding.count = 1;
    if (depth == Recheck::AndDiagnose) finding.proof.reset();
    if (depth == Recheck::AndDiagnose || !finding.diagnosis)
      diagnose(loop.examiner, finding, nullptr);
    result.findings.push_back(std::move(finding));
  }
  loop.examiner.restart();
  result.summary.is_cut_short = is_unsettled || must_stop(deadlines.run);
  return result;
}

}  // namespace

PairChoice pair_choice_for(const CaseFile& file, const PairChoice& flags) {
  PairChoice choice = flags;
  if (choice.subjects.empty() && file.subject) choice.subjects = {*file.subject};
  // The file's reference cannot stand against itself; that subject gets its usual one.
  if (!choice.reference && std::ranges::count(flags.subjects, file.reference) == 0) {
    choice.reference = file.reference;
  }
  return choice;
}

Replay::Replay(const std::vector<StoredCase>& cases, const PairChoice& flags,
               const Workbench& workbench, std::vector<std::string>& errors)
    : workbench_(workbench) {
  std::map<TaskKey, std::size_t> places;
  Sides sides(workbench);
  for (const StoredCase& stored : cases) {
    std::string file;  // which the errors of binding name themselves
    try {
      const Call call = stored.bind(workbench.catalog());
      const std::vector<Call> earlier = stored.bind_earlier(workbench.catalog());
      file = stored.path.string() + ": ";
      for (const Task& task :
           plan_tasks({call.schema}, pair_choice_for(stored.file, flags), sides)) {
        const auto [place, is_new] = places.try_emplace(key_of(task), tasks_.size());
        if (is_new) {
          tasks_.push_back(task);
          cases_.emplace_back();
        }
        cases_[place->second].push_back({&stored, call, earlier});
      }
    } catch (const InputError& error) {
      errors.push_back(file + error.what());
    }
  }
}

std::vector<std::string> Replay::run(Collector::Keep keep, const CheckSettings& settings,
                                     const OnResult& on_result) const {
  std::vector<std::map<const StoredCase*, bool>> shows_its_kind(tasks_.size());
  const auto run_cases = [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
    const Task& task = tasks_[index];
    if (task.skipped) return skipped(task, *task.skipped);
    CaseLoop loop(task, sides, keep, deadlines);
    GivenCases given;
    for (const Bound& one : cases_[index]) given.add(one.call, one.earlier);
    auto next = cases_[index].begin();
    loop.run(given, [&](const Case& /*one*/, Verdict& verdict) {
      const StoredCase* stored = (next++)->stored;
      const auto is_other = [&](const Evidence& one) {
        return one.mismatch.kind != stored->file.kind;
      };
      const bool shows = shows_its_kind[index][stored] =
          !std::ranges::all_of(verdict.evidence, is_other);
      if (shows && keep == Collector::Keep::Smallest) std::erase_if(verdict.evidence, is_other);
    });
    return loop.result();
  };
  run_tasks(tasks_, settings, workbench_, on_result, run_cases);

  std::map<const StoredCase*, bool> on_any_pair;
  for (const auto& of_task : shows_its_kind) {
    for (const auto& [stored, shows] : of_task) on_any_pair[stored] |= shows;
  }
  std::vector<std::string> notes;
  for (const auto& [stored, shows] : on_any_pair) {
    if (shows || !stored->file.kind || is_interrupted()) continue;
    notes.push_back(fmt::format("{} records a finding of kind {}, which does not show here",
                                stored->path.string(), name(*stored->file.kind)));
  }
  return notes;
}

void recheck(const std::vector<Task>& tasks, const TaskResults& earlier,
             const CheckSettings& settings, const Workbench& workbench, Recheck depth,
             const OnResult& on_result) {
  std::vector<Task> with_findings = tasks;
  std::erase_if(with_findings, [&](const Task& task) {
    const auto found = earlier.find(key_of(task));
    return task.skipped || found == earlier.end() || found->second.findings.empty();
  });
  run_tasks(with_findings, settings, workbench, on_result,
            [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
              const Task& task = with_findings[index];
              return recheck_task(task, earlier.at(key_of(task)).findings, sides, deadlines, depth);
            });
}

}  // namespace conform
