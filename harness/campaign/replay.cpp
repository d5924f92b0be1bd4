#include "harness/campaign/replay.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/case_loop.h"

namespace conform {

PairChoice pair_choice_for(const CaseFile& file, const PairChoice& flags) {
  PairChoice choice = flags;
  choice.may_be_custom = !file.subject && !names_only_aten({file.op});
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

}  // namespace conform
