#pragma once

#include "cli/options.h"
#include "harness/campaign/hearings.h"
#include "harness/triage/earlier_run.h"

namespace conform {

/// Says of each finding whether it is known, and whether it is new.
class Judge {
 public:
  /// Without a list, findings keep their triage. Without a workbench, nothing is run.
  Judge(const Options& options, std::optional<KnownList> known, const Workbench* workbench);

  void set_against(RunResults earlier) { earlier_.emplace(std::move(earlier)); }
  const std::optional<EarlierRun>& earlier() const { return earlier_; }
  const std::optional<KnownList>& known() const { return known_; }
  void set_examples(std::set<std::string> digests);

  /// Runs the witnesses that `rule_on` will need. Several jobs may do so at once.
  void prepare(const TaskResult& task) const;
  void rule_on(TaskResult& task) const;
  /// Names the entries of the user's list that no longer show.
  void add_note(RunResults& run) const;

 private:
  void date(Finding& finding, const OpSummary& summary) const;

  const Options& options_;
  std::optional<KnownList> known_;
  std::optional<EarlierRun> earlier_;
  KnownList::Hear hear_;
  KnownList::Hear hear_if_stale_;
};

}  // namespace conform
