#include "cli/session.h"

#include <unistd.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/triage/causes.h"
#include "reports/digest.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/journal.h"
#include "reports/terminal.h"

namespace conform {
namespace {

/// Of a replay, known and minor findings too.
constexpr std::size_t kMostShownInFull = 100;

void print_now(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void print_error(std::string_view message) {
  std::string text = "conform: ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

Session::Session(const Options& options, RunResults heading, std::optional<KnownList> known)
    : options_(options),
      run_(std::move(heading)),
      known_(std::move(known)),
      earlier_seconds_(run_.seconds) {}

void Session::leave_out(const std::string& error) {
  if (!options_.is_part) print_error(error);
  run_.note("Not run: " + error);
  lacks_input_ = true;
}

void Session::set_against(RunResults earlier) { baseline_.emplace(std::move(earlier)); }

void Session::open(const std::vector<Task>& tasks, const std::string& key) {
  for (const Task& task : tasks) expected_.insert(key_of(task));
  run_.key = key;
  if (options_.is_part) return;
  folder_.emplace(options_.out, options_.fail_on);
  if (const std::optional<RunResults> earlier = folder_->unfinished_run(key)) {
    tasks_ = earlier->by_task();
    std::erase_if(tasks_, [](const auto& task) {
      return task.second.summary.is_cut_short && task.second.findings.empty();
    });
    for (auto& [task_key, task] : tasks_) {
      triage(task);
      if (task.summary.is_cut_short) {
        left_over_[task_key] = task.findings;
      } else {
        finished_.insert(task_key);
      }
    }
    if (!tasks_.empty())
      run_.note(fmt::format("Resumed an unfinished run, which had results for {} of {} checks.",
                            tasks_.size(), tasks.size()));
  }
  // The folder of a merge may be among its inputs, and must not be emptied meanwhile.
  if (options_.command != Command::Report) checkpoint();
}

void Session::show_progress(bool counts_tasks, std::optional<Seconds> budget) {
  if (options_.is_part) return;
  progress_.emplace(counts_tasks ? expected_.size() - finished_.size() : 0, budget);
  resumed_ = finished_.size();
}

void Session::triage(TaskResult& task) const {
  for (Finding& finding : task.findings) {
    if (known_) finding.known = known_->match(finding);
    if (baseline_ || !run_.changes) finding.is_old = baseline_ && baseline_->had(finding);
  }
}

void Session::add_left_over(TaskResult& task) const {
  const auto earlier = left_over_.find(key_of(task.summary));
  if (earlier == left_over_.end()) return;
  for (const Finding& shown : earlier->second) {
    const auto covers_it = [&](const Finding& one) { return explains(one, shown.evidence); };
    if (std::ranges::none_of(task.findings, covers_it)) task.findings.push_back(shown);
  }
}

void Session::record(TaskResult task) {
  const std::lock_guard lock(mutex_);
  const TaskKey key = key_of(task.summary);
  if (const auto settled = settled_.find(key); settled != settled_.end()) {
    const TaskResult later = std::exchange(task, settled->second);
    merge_task(task, later);
  }
  add_left_over(task);
  triage(task);
  if (!task.summary.is_cut_short) finished_.insert(key);
  const TaskResult& kept = tasks_[key] = std::move(task);
  keep(kept);
  if (!progress_ || !write_error_.empty()) return;
  for (const Finding& finding : kept.findings) {
    if (!ids_.insert(finding.id()).second ||
        standing_of(finding, options_.fail_on) != Standing::Failing)
      continue;
    progress_->announce(fmt::format("new: {} in {}, {} [{}]", name(finding.kind()), finding.op(),
                                    pair_text(finding.pair), finding.id()));
  }
  progress_->show(finished_.size() - std::min(resumed_, finished_.size()), ids_.size(), key.first);
}

void Session::keep(const TaskResult& task) {
  if (options_.is_part) return print_now(journal_line(task));
  // A merge has nothing to lose, and a run on a full disk must still get to its report.
  if (options_.command == Command::Report || !write_error_.empty()) return;
  try {
    folder_->add(task, run_);
    if (time_running() > next_checkpoint_) checkpoint();
  } catch (const InputError& error) {
    write_error_ = error.what();
    interrupt();
  }
}

void Session::settle() {
  settled_ = tasks_;
  finished_.clear();
}

void Session::settle_as_recheck() {
  rechecked_ = finished_;
  settle();
}

void Session::bring_up_to_date() {
  run_.set_tasks(tasks_);
  run_.seconds = (options_.command == Command::Report ? earlier_seconds_ : time_running()).count();
  if (!baseline_) return;
  std::set<TaskKey> checked = finished_;
  std::erase_if(checked, [&](const TaskKey& key) {
    return tasks_.at(key).summary.status == Coverage::Skipped;
  });
  run_.changes = baseline_->changes(tasks_, rechecked_.value_or(checked));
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
  const std::vector<std::string> unmatched =
      known_ ? known_->unmatched(run_) : std::vector<std::string>{};
  for (const std::string& entry : unmatched) {
    run_.note(fmt::format("No finding matches {} of {}, which may no longer reproduce.", entry,
                          *options_.known));
  }
}

int Session::finish() {
  hide_progress();
  for (const TaskKey& key : expected_) {
    const OpSummary lost{
        .op = key.first,
        .pair = key.second,
        .status = Coverage::Skipped,
        .reason = is_interrupted() ? "the run ended before its turn" : "its results never came",
        .is_cut_short = true};
    if (tasks_.try_emplace(key, TaskResult{lost}).second) run_.complete = false;
  }
  if (is_interrupted()) run_.complete = false;
  bring_up_to_date();
  if (options_.is_part) {
    run_.set_tasks({});
    print_now(journal_text(run_));
    return is_interrupted() ? kInterrupted : kClean;
  }
  add_closing_notes();
  try {
    folder_->write(run_);
    // The input of a replay is often among the other findings.
    if (!run_.from_files && run_.complete) folder_->remove_other_findings(run_);
  } catch (const InputError& error) {
    if (write_error_.empty()) write_error_ = error.what();
  }
  const bool has_color = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  const bool shows_all = run_.from_files && run_.findings.size() <= kMostShownInFull;
  print_now(render_for_terminal(
      run_, {options_.out, options_.program, options_.fail_on, shows_all, has_color}));
  if (write_error_.empty()) return exit_status();
  print_error(write_error_ + ". What was kept is whole, and the same command resumes from it.");
  return kCouldNotRun;
}

int Session::exit_status() const {
  if (is_interrupted()) return kInterrupted;
  if (lacks_input_) return kCouldNotRun;
  const auto fails = [&](const Finding& finding) {
    return standing_of(finding, options_.fail_on) == Standing::Failing;
  };
  if (std::ranges::any_of(run_.findings, fails)) return kFound;
  if (!run_.complete) throw InputError("a part of the run is missing");
  const auto compared = [](const OpSummary& op) { return op.compared > 0; };
  if (!run_.findings.empty() || std::ranges::any_of(run_.ops, compared)) return kClean;
  const auto explained =
      std::ranges::find_if(run_.ops, [](const OpSummary& op) { return !op.reason.empty(); });
  throw InputError(
      "no case was compared, and nothing was found{}",
      explained == run_.ops.end() ? "" : fmt::format(": {}: {}", explained->op, explained->reason));
}

}  // namespace conform
