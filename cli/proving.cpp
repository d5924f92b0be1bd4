#include "cli/proving.h"

#include "core/error.h"
#include "reports/layout.h"
#include "reports/ranking.h"

namespace conform {

bool Proving::is_wanted(const Finding& finding, const RunResults& run) const {
  if (finding.proof) return false;
  return options_.command == Command::Prove
             ? run.from_files || finding.weight() >= options_.fail_on
             : standing_of(finding, options_.fail_on) == Standing::Failing;
}

bool Proving::is_waiting(const Finding& finding) const {
  return can_be_proved(finding) && !tried_.contains(finding.group());
}

void Proving::prove(RunResults& run, std::optional<Seconds> until, const OnProved& on_proved) {
  std::vector<Finding> due;
  for (const Finding& finding : run.findings) {
    if (is_wanted(finding, run) && is_waiting(finding)) due.push_back(finding);
  }
  CheckSettings settings{.jobs = options_.check.jobs};
  const auto has_time = [&] {
    if (until) settings.time = *until - time_running();
    return !is_interrupted() && settings.time.value_or(Seconds::max()) > Seconds(0);
  };
  if (due.empty() || !has_time()) return;
  if (!workbench_) {
    WorkerSettings worker = options_.worker;
    worker.sides = {"torch-aot", "torch-inductor"};
    worker.traces = false;
    worker.start_limit = std::min(worker.start_limit, settings.time.value_or(Seconds::max()));
    try {
      workbench_.emplace().add_torch(worker);
      workbench_->make("torch-aot");
    } catch (const InputError& error) {
      workbench_.reset();
      if (has_time()) run.note(fmt::format("Nothing can be proved: {}.", error.what()));
      return;
    }
    if (!workbench_->has("torch-inductor"))
      run.note("Inductor cannot run here, so the proofs are of the other back ends alone.");
  }
  if (!has_time()) return;
  proofs_.merge(prove_groups(due, run, settings, *workbench_, on_proved));
  if (!has_time()) return;
  for (const Finding& finding : due) tried_.insert(finding.group());
}

void Proving::apply(Finding& finding) const {
  const auto found = proofs_.empty() ? proofs_.end() : proofs_.find(finding.group());
  if (found != proofs_.end() && (finding.garbage.empty() || found->second.finding == finding.id()))
    finding.proof = found->second;
}

void Proving::add_note(RunResults& run) const {
  if (!options_.proves) return;
  std::set<std::string> waiting;
  std::set<std::string> beyond;
  for (const Finding& finding : run.findings) {
    if (is_wanted(finding, run)) (is_waiting(finding) ? waiting : beyond).insert(finding.group());
  }
  if (!waiting.empty()) {
    run.note(fmt::format("Not yet proved: {}, which `conform prove` takes up.",
                         counted(std::ssize(waiting), "group")));
  }
  if (!beyond.empty()) {
    run.note(fmt::format(
        "No short program for torch.compile can make the calls of {}, so their impact is unknown.",
        counted(std::ssize(beyond), "group")));
  }
}

}  // namespace conform
