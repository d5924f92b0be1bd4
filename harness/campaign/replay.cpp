#include "harness/campaign/replay.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/tally.h"
#include "harness/compare/symptom.h"

namespace conform {
namespace {

/// Each case of a replay was asked for, so none may go uncompared without a word.
class LeftOut {
 public:
  void count(const Call& call, const Verdict& verdict) {
    if (verdict.compared || !verdict.evidence.empty()) return;
    const std::string reason =
        verdict.declined.value_or("the reference refuses: " + verdict.reference.message);
    auto& [count, example] = reasons_[error_symptom(reason, *call.schema)];
    if (count++ == 0) example = reason;
  }

  void explain(OpSummary& summary) const {
    std::vector<std::string> parts;
    for (const auto& [symptom, seen] : reasons_) {
      parts.push_back(fmt::format("{} not compared, as {}", seen.first, seen.second));
    }
    if (!parts.empty()) summary.reason = join(parts, "; ");
  }

 private:
  std::map<std::string, std::pair<std::int64_t, std::string>> reasons_;
};

TaskResult recheck_task(const Task& task, const std::vector<Finding>& earlier, Sides& sides,
                        const Deadline& end) {
  Examiner examiner(sides[task.pair.subject], sides[task.pair.reference]);
  TaskResult result{
      {task.schema->name, task.pair, Coverage::Skipped, "only earlier findings were run"}};
  for (Finding finding : earlier) {
    Call call;
    try {
      call = bind_arguments(task.schema, named_arguments(finding.evidence.call));
    } catch (const InputError&) {
      continue;  // its arguments are gone, and the finding with them
    }
    // A kernel that overruns its data dies on some tries only. That can hide any finding, which
    // should not pass for fixed one night and new the next.
    constexpr int kTries = 3;
    std::optional<Evidence> again;
    for (int tried = 0; tried < kTries && !again && !must_stop(end); ++tried) {
      if (tried > 0) examiner.restart();
      again = examiner.reproduce(call, finding.evidence);
    }
    if (!again) continue;
    finding.evidence = *std::move(again);
    finding.count = 1;
    result.findings.push_back(std::move(finding));
  }
  examiner.restart();
  result.summary.is_cut_short = must_stop(end);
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
      file = stored.path.string() + ": ";
      for (const Task& task :
           plan_tasks({call.schema}, pair_choice_for(stored.file, flags), sides)) {
        const auto [place, is_new] = places.try_emplace(key_of(task), tasks_.size());
        if (is_new) {
          tasks_.push_back(task);
          cases_.emplace_back();
        }
        cases_[place->second].emplace_back(&stored, call);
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
    Examiner examiner(sides[task.pair.subject], sides[task.pair.reference]);
    Collector collector(examiner, keep, deadlines.run);
    Tally tally(task);
    LeftOut left_out;
    for (const auto& [stored, call] : cases_[index]) {
      if (must_stop(deadlines.run)) break;
      Verdict verdict = examiner.examine(call);
      tally.count(call, verdict);
      left_out.count(call, verdict);
      const auto is_other = [kind = stored->file.kind](const Evidence& one) {
        return one.mismatch.kind != kind;
      };
      const bool shows = shows_its_kind[index][stored] =
          !std::ranges::all_of(verdict.evidence, is_other);
      if (shows && keep == Collector::Keep::Smallest) std::erase_if(verdict.evidence, is_other);
      for (const Evidence& evidence : verdict.evidence) collector.add(evidence, /*tampered=*/false);
    }
    TaskResult result{tally.summary()};
    result.summary.is_cut_short = result.summary.cases < std::ssize(cases_[index]);
    left_out.explain(result.summary);
    result.findings = collector.confirmed(result.summary);
    return result;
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
             const CheckSettings& settings, const Workbench& workbench, const OnResult& on_result) {
  std::vector<Task> with_findings = tasks;
  std::erase_if(with_findings, [&](const Task& task) {
    const auto found = earlier.find(key_of(task));
    return task.skipped || found == earlier.end() || found->second.findings.empty();
  });
  run_tasks(with_findings, settings, workbench, on_result,
            [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
              const Task& task = with_findings[index];
              return recheck_task(task, earlier.at(key_of(task)).findings, sides, deadlines.run);
            });
}

}  // namespace conform
