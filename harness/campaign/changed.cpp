#include "harness/campaign/changed.h"

#include <algorithm>

#include "core/error.h"
#include "reports/layout.h"

namespace conform {
namespace {

Json answer_of(const Workbench& build, const Json& question) {
  constexpr double kPatienceWithSources = 30;
  const Call no_call = Call::with_defaults(build.catalog().at("aten::neg.default"));
  const std::string text = dump_json(question);
  const Outcome answer =
      build.make("torch-cpu")
          ->run({.call = no_call, .patience = kPatienceWithSources, .question = text});
  if (!answer.returned())
    throw InputError("--changed cannot compare the builds: {}", answer.message);
  return Json::parse(answer.message);
}

}  // namespace

void ChangedCode::apportion(std::vector<Task>& tasks, const PairChoice& pairs, Sides& sides,
                            RunResults& run) const {
  const Workbench& workbench = sides.workbench();
  constexpr double kNearInFull = 40;
  constexpr double kRemoteInFull = 10;
  const auto is_remote = [&](const Task& task) { return remote.contains(task.schema->name); };
  // Such a case costs ten times one on static sizes.
  const auto has_symbols = [&](const Task& task) {
    return sides[task.pair.subject].capabilities().modes[0].symbolic;
  };
  const auto remote_count = static_cast<double>(remote.size());
  const auto near_count =
      static_cast<double>(select_overloads(patterns, workbench.catalog()).size()) - remote_count;
  for (Task& task : tasks) {
    task.seeks_only_regressions = is_remote(task);
    task.share_of_usual = is_remote(task) ? std::clamp(kRemoteInFull / remote_count, 0.1, 1.0)
                                          : std::clamp(kNearInFull / near_count, 0.25, 1.0);
  }
  // Our own kernels know nothing of what PyTorch has in Python.
  const auto is_not_worth_it = [&](const Task& task) {
    const auto& [subject, reference] = task.pair;
    return (is_only_python && (workbench.is_native(subject) || workbench.is_native(reference))) ||
           (is_remote(task) && has_symbols(task));
  };
  if (pairs.subjects.empty() && !std::ranges::all_of(tasks, is_not_worth_it))
    std::erase_if(tasks, is_not_worth_it);
  if (remote.empty()) return;
  run.note(fmt::format(
      "The change is reached by way of other operators from {}. Those got fewer cases, by default "
      "on static sizes alone, and only their regressions are told. --op checks one in full.",
      counted(std::ssize(remote), "overload")));
}

ChangedCode changed_code(Workbench& workbench, const PairChoice& pairs) {
  const bool compiles = std::ranges::any_of(pairs.subjects, [&](const std::string& subject) {
    return workbench.make(subject)->capabilities().compiles;
  });
  const Json files = answer_of(*workbench.baseline(), {{"files", true}});
  const Json answer = answer_of(workbench, {{"baseline", files}, {"compiles", compiles}});
  workbench.changed_functions = answer.at("functions");
  ChangedCode changed{.notes = answer.at("notes"),
                      .is_only_python = answer.at("only_python"),
                      .remote = answer.at("remote")};
  for (const std::string pattern : answer.at("patterns")) {
    if (pattern == "core" || workbench.catalog().find(pattern)) changed.patterns.push_back(pattern);
  }
  std::erase_if(changed.remote,
                [&](const std::string& name) { return !workbench.catalog().find(name); });
  if (!changed.patterns.empty()) return changed;
  changed.patterns = {"aten::add.Tensor"};
  changed.notes.emplace_back(
      "No overload reaches code that differs from the baseline, so only one was checked.");
  return changed;
}

}  // namespace conform
