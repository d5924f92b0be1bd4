#include "cli/session.h"

#include <unistd.h>

#include <algorithm>

#include "cli/exit_status.h"
#include "cli/setup.h"
#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/recheck.h"
#include "reports/digest.h"
#include "reports/finding_text.h"
#include "reports/journal.h"
#include "reports/layout.h"
#include "reports/terminal.h"

namespace conform {
namespace {

/// Of a replay, known and minor findings too.
constexpr std::size_t kMostShownInFull = 100;
/// After SIGTERM: the reports of a large run take longer than a stuck kernel is waited for.
constexpr std::chrono::seconds kGraceForReports{20};

/// The key of a run covers only the files that were loaded before its first call.
bool loaded_files_are_unchanged(const RunResults& run) {
  return std::ranges::all_of(run.ops, [](const OpSummary& op) {
    return std::ranges::all_of(
        op.loaded_files, [](const auto& file) { return stamp_of(file.first) == file.second; });
  });
}

}  // namespace

Session::Session(const Options& options, RunResults heading, Judge judge)
    : options_(options),
      run_(std::move(heading)),
      judge_(std::move(judge)),
      earlier_seconds_(run_.seconds) {}

void Session::leave_out(const std::string& error) {
  if (!options_.is_part) print_error(error);
  run_.note("Not run: " + error);
  lacks_input_ = true;
}

void Session::open(const std::vector<Task>& tasks, const std::string& key) {
  for (const Task& task : tasks) ledger_.expect(key_of(task));
  run_.key = key;
  if (options_.is_part) return;
  folder_.emplace(options_.out, options_.fail_on);
  if (!options_.out_was_named && options_.out != kUsualOut)
    print_error(
        fmt::format("results go to {}, since this command reads earlier ones", options_.out));
  if (const std::optional<RunResults> earlier = folder_->unfinished_run(key);
      earlier && loaded_files_are_unchanged(*earlier)) {
    TaskResults done = earlier->by_task();
    for (auto& [task_key, task] : done) judge_.rule_on(task);
    ledger_.resume(std::move(done));
    if (!ledger_.tasks().empty())
      run_.note(fmt::format("Resumed an unfinished run, which had results for {} of {} checks.",
                            ledger_.tasks().size(), tasks.size()));
  }
  // The folder of a merge may be among its inputs, and must not be emptied meanwhile.
  if (options_.command != Command::Report) checkpoint();
}

void Session::show_progress(bool counts_tasks, std::optional<Seconds> budget) {
  if (options_.is_part) return;
  resumed_ = ledger_.finished().size();
  progress_.emplace(counts_tasks ? ledger_.expected() - resumed_ : 0, budget);
}

void Session::replay_accepted(const std::vector<Task>& tasks, const CheckSettings& settings,
                              const Workbench& workbench) {
  if (!judge_.known() || !options_.baseline.empty() || run_.from_files) return;
  // A real kernel that overruns its data has passed by chance.
  const auto is_chance = [](const Finding& one) {
    return one.evidence.intermittent ||
           (one.kind() == Kind::Crash && one.evidence.mismatch.place.culprit == Side::Reference);
  };
  recheck(tasks, judge_.known()->passed(), settings, workbench, Recheck::WithPassedCalls,
          [&](TaskResult task) {
            std::erase_if(task.findings, is_chance);
            const std::lock_guard lock(mutex_);
            ledger_.lay_under(task);
          });
}

void Session::replay_earlier(const std::vector<Task>& tasks, const std::string& source,
                             const CheckSettings& settings, const Workbench& workbench) {
  replay_accepted(tasks, settings, workbench);
  if (!judge_.earlier()) return;
  std::int64_t cut_short = 0;
  recheck(tasks, safe_to_run(judge_.earlier()->tasks(), source, *this), settings, workbench,
          Recheck::WithPassedCalls, [&](const TaskResult& task) {
            const std::lock_guard lock(mutex_);
            ledger_.lay_under(task);
            cut_short += task.summary.is_cut_short ? 1 : 0;
          });
  if (cut_short == 0 || is_interrupted()) return;
  run_.note(fmt::format("--time did not allow to replay all the earlier calls of {}.",
                        counted(cut_short, "check")));
  if (options_.only_regressions) run_.complete = false;
}

void Session::record(TaskResult task) {
  judge_.prepare(task);
  const std::lock_guard lock(mutex_);
  TaskResult& kept = ledger_.record(std::move(task));
  judge_.rule_on(kept);
  keep(kept);
  if (!progress_ || !write_error_.empty()) return;
  for (const Finding& finding : kept.findings) {
    if (!ids_.insert(finding.id()).second ||
        standing_of(finding, options_.fail_on) != Standing::Failing)
      continue;
    progress_->announce(fmt::format("new: {} in {}, {} [{}]", name(finding.kind()), finding.op(),
                                    pair_text(finding.pair), finding.id()));
  }
  const std::size_t finished = ledger_.finished().size();
  progress_->show(finished - std::min(resumed_, finished), ids_.size(), kept.summary.op);
}

void Session::keep(const TaskResult& task) {
  // A merge has nothing to lose, and a run on a full disk must still get to its report.
  if (options_.command == Command::Report || !write_error_.empty()) return;
  try {
    if (options_.is_part) return print_output(journal_line(task));
    folder_->add(task, run_);
    if (time_running() > next_checkpoint_) checkpoint();
  } catch (const InputError& error) {
    write_error_ = error.what();
    interrupt();
  }
}

void Session::bring_up_to_date() {
  run_.set_tasks(ledger_.tasks());
  for (Finding& finding : run_.findings) proving_.apply(finding);
  run_.seconds = (options_.command == Command::Report ? earlier_seconds_ : time_running()).count();
  if (judge_.earlier()) run_.changes = judge_.earlier()->changes(run_.by_task());
}

void Session::prove(std::optional<Seconds> until) {
  if (!options_.proves || options_.is_part || !write_error_.empty()) return;
  bring_up_to_date();
  std::size_t done = 0;
  proving_.prove(run_, until, [&](const Finding& finding, std::size_t groups) {
    if (done == 0 && !until) progress_.emplace(groups, std::nullopt);
    if (progress_) progress_->show(++done, ids_.size(), "the proof for " + finding.op());
  });
}

void Session::checkpoint() {
  constexpr Seconds kLeastBetween{15};
  constexpr int kTimesItsCost = 100;
  const Seconds start = time_running();
  bring_up_to_date();
  const bool may_be_complete = std::exchange(run_.complete, false);
  folder_->write(run_);
  run_.complete = may_be_complete;
  next_checkpoint_ =
      time_running() + std::max(kLeastBetween, kTimesItsCost * (time_running() - start));
}

void Session::add_closing_notes() {
  proving_.add_note(run_);
  judge_.add_note(run_);
  if (options_.command == Command::Report || lacks_input_) return;
  // The turns of fuzzing read their cases themselves, and can only leave notes.
  for (const std::string& note : run_.notes) {
    if (!note.ends_with(kNoCaseMayNameAFile)) continue;
    print_error(note);
    lacks_input_ = true;
  }
}

void Session::write_reports() {
  set_grace(kGraceForReports);
  try {
    folder_->write(run_);
    // The input of a replay is often among the other findings.
    if (!run_.from_files && run_.complete) folder_->remove_other_findings(run_);
  } catch (const InputError& error) {
    if (write_error_.empty()) write_error_ = error.what();
  }
  set_grace(kUsualGrace);
  if (const std::vector<std::string>& kept = files().set_aside(); !kept.empty())
    print_error("what may have been edited is kept as " + first_few(kept, 20));
}

std::optional<ExitStatus> Session::print_last(const std::string& text) const {
  try {
    print_output(text);
  } catch (const InputError&) {
    if (write_error_.empty()) throw;
  }
  if (write_error_.empty()) return is_interrupted() ? std::optional(kInterrupted) : std::nullopt;
  print_error(write_error_ + ". What was kept is whole, and the same command resumes from it.");
  return kCouldNotRun;
}

int Session::finish() {
  prove(options_.check.time);
  hide_progress();
  const std::vector<TaskResult> lost =
      ledger_.missing(is_interrupted() ? std::string(kNoTurn) : "its results never came");
  for (const TaskResult& task : lost) judge_.rule_on(ledger_.record(task));
  if (!lost.empty() || is_interrupted()) run_.complete = false;
  bring_up_to_date();
  // To minimize is to run the stored cases, and a task may have none.
  const auto waiting =
      options_.only_minimizes ? 0 : std::ranges::count_if(run_.ops, &OpSummary::got_no_turn);
  if (waiting > 0) run_.complete = false;
  if (options_.is_part) {
    run_.set_tasks({});
    return print_last(journal_text(run_)).value_or(kClean);
  }
  if (waiting > 0 && !is_interrupted())
    run_.note(fmt::format("{} got no turn before --time was over.", counted(waiting, "check")));
  add_closing_notes();
  write_reports();
  const bool has_color = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  const bool shows_all = run_.from_files && run_.findings.size() <= kMostShownInFull;
  const std::string text = render_for_terminal(
      run_, {options_.out, options_.program, options_.fail_on, shows_all, has_color});
  if (const auto status = print_last(text)) return *status;
  return lacks_input_ ? kCouldNotRun : exit_status(run_, options_.fail_on);
}

}  // namespace conform
