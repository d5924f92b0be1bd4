#pragma once

#include <mutex>
#include <set>

#include "cli/judge.h"
#include "cli/ledger.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/proving.h"
#include "reports/results_folder.h"

namespace conform {

/// Takes the results of a command as they come: triages them, keeps them on disk, and in the end
/// reports them. Nothing is shown before it is kept.
class Session {
 public:
  /// `heading` is all of the run but its results.
  Session(const Options& options, RunResults heading, Judge judge);

  RunResults& run() { return run_; }
  /// Tells of input that is left out. The run goes on, and its exit status is 2.
  void leave_out(const std::string& error);
  Judge& judge() { return judge_; }

  /// Takes the results folder, and what an unfinished run with the same key left in it. The run is
  /// incomplete unless each of the tasks gets a result.
  void open(const std::vector<Task>& tasks, const std::string& key = "");
  bool has_finished(const TaskKey& key) const { return ledger_.finished().contains(key); }
  /// Shows progress by the tasks finished, or by the time alone.
  void show_progress(bool counts_tasks, std::optional<Seconds> budget);
  void hide_progress() { progress_.reset(); }
  /// Takes the place of what the task had since the last `settle`. Any job may call it.
  void record(TaskResult task);
  OnResult recorder() {
    return [this](const TaskResult& task) { record(task); };
  }
  /// From here on, results add to those so far.
  void settle() { ledger_.settle(); }
  /// Runs the passed calls of the known list, and those and the findings of the earlier run, which
  /// was read from `source`. What they show is added to each task's next result.
  void replay_earlier(const std::vector<Task>& tasks, const std::string& source,
                      const CheckSettings& settings, const Workbench& workbench);
  /// Proves the groups that are due so far, until the run is that old. `finish` does the rest.
  void prove(std::optional<Seconds> until);
  /// After `open`: for further files of the results folder.
  WrittenFiles& files() { return folder_->files(); }

  /// Prints and writes the reports, and returns the exit status. Throws InputError.
  int finish();

 private:
  void replay_accepted(const std::vector<Task>& tasks, const CheckSettings& settings,
                       const Workbench& workbench);
  void keep(const TaskResult& task);
  void bring_up_to_date();
  void checkpoint();
  void add_closing_notes();
  void write_reports();
  /// Returns the exit status if the run was stopped, by a signal or by a failed write.
  std::optional<ExitStatus> print_last(const std::string& text) const;

  const Options& options_;
  RunResults run_;
  Judge judge_;
  std::optional<ResultsFolder> folder_;
  std::optional<Progress> progress_;
  std::mutex mutex_;
  Ledger ledger_;
  Proving proving_{options_};
  std::set<std::string> ids_;
  std::size_t resumed_ = 0;
  Seconds earlier_seconds_;
  Seconds next_checkpoint_{0};
  bool lacks_input_ = false;
  std::string write_error_;
};

}  // namespace conform
