#include "cli/judge.h"

#include "harness/triage/known_edits.h"
#include "reports/layout.h"

namespace conform {

Judge::Judge(const Options& options, std::optional<KnownList> known, const Workbench* workbench)
    : options_(options), known_(std::move(known)) {
  if (workbench == nullptr) return;
  hear_if_stale_ = std::bind_front(&Hearings::hear, std::make_shared<Hearings>(*workbench));
  // A baseline has answered for the finding's own case, which no witness can better.
  if (workbench->baseline() == nullptr) hear_ = hear_if_stale_;
}

void Judge::set_examples(std::set<std::string> digests) {
  if (known_) known_->set_examples(std::move(digests));
}

void Judge::prepare(const TaskResult& task) const {
  if (!known_ || !hear_) return;
  for (const Finding& finding : task.findings) known_->rule_on(finding, hear_);
}

void Judge::date(Finding& finding, const OpSummary& summary) const {
  std::optional<Since>& then = finding.evidence.since;
  if (options_.baseline.empty()) {
    // A run has replayed the calls that passed, and confirmed what it saw. A report has not.
    if (!hear_) then = earlier_->passed(finding) ? std::optional(Since::Regressed) : std::nullopt;
    finding.is_old =
        then != Since::Regressed && (then == Since::Existing || earlier_->had(finding, summary));
  } else {
    finding.is_old = then == Since::Existing;
  }
  finding.since.reset();
  if (!options_.only_regressions) return;
  finding.since = finding.evidence.intermittent ? Since::Flaky
                  : finding.is_old              ? Since::Existing
                                                : then.value_or(Since::Discovered);
}

void Judge::rule_on(TaskResult& task) const {
  for (Finding& finding : task.findings) {
    if (earlier_) date(finding, task.summary);
    if (!known_) continue;
    KnownList::Ruling ruling = known_->rule_on(finding, hear_);
    // What its run has found out by calls, labels cannot undo.
    if (!hear_ && !finding.unexcused.empty() && !has_entry_for(*known_, finding, task.summary))
      ruling = {.objection = finding.unexcused};
    finding.known = std::move(ruling.triage);
    finding.unexcused = std::move(ruling.objection);
  }
}

void Judge::add_note(RunResults& run) const {
  if (!known_) return;
  if (const std::vector<std::string> stale = known_->stale(run, hear_if_stale_); !stale.empty()) {
    run.note(fmt::format("No finding matches {} of {}, which may no longer reproduce.",
                         first_few(stale, 20), *options_.known));
  }
}

}  // namespace conform
