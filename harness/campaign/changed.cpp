#include "harness/campaign/changed.h"

#include <algorithm>

#include "core/error.h"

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

ChangedCode changed_code(Workbench& workbench, const PairChoice& pairs) {
  const bool compiles = std::ranges::any_of(pairs.subjects, [&](const std::string& subject) {
    return workbench.make(subject)->capabilities().compiles;
  });
  const Json files = answer_of(*workbench.baseline(), {{"files", true}});
  const Json answer = answer_of(workbench, {{"baseline", files}, {"compiles", compiles}});
  workbench.changed_functions = answer.at("functions");
  ChangedCode changed{.notes = answer.at("notes"), .is_only_python = answer.at("only_python")};
  for (const std::string pattern : answer.at("patterns")) {
    if (pattern == "core" || workbench.catalog().find(pattern)) changed.patterns.push_back(pattern);
  }
  if (!changed.patterns.empty()) return changed;
  changed.patterns = {"aten::add.Tensor"};
  changed.notes.emplace_back(
      "No overload reaches code that differs from the baseline, so only one was checked.");
  return changed;
}

}  // namespace conform
