#pragma once

#include "harness/campaign/case_source.h"
#include "harness/campaign/collector.h"
#include "harness/campaign/passed_sample.h"
#include "harness/campaign/tally.h"

namespace conform {

class Mirror;

/// Takes the cases of one overload and pair to their verdicts, counts them, and collects the
/// findings. Every command that runs cases does so here.
class CaseLoop {
 public:
  /// Sees each verdict before it counts, and may take evidence from it.
  using Observer = std::function<void(const Case&, Verdict&)>;

  CaseLoop(const Task& task, Implementation& subject, Implementation& reference,
           Collector::Keep keep, const Deadlines& deadlines);
  /// Set against the baseline, if there is one.
  CaseLoop(const Task& task, Sides& sides, Collector::Keep keep, const Deadlines& deadlines);
  CaseLoop(const CaseLoop&) = delete;
  CaseLoop& operator=(const CaseLoop&) = delete;
  ~CaseLoop();

  void set_against_baseline(Sides& sides);

  /// Until the source or the time runs out. Where a side gains by it, cases are drawn and run some
  /// way ahead, and the source learns from each that much later.
  void run(CaseSource& source, const Observer& observe = {});
  /// For a caller that must drive the loop itself, as libFuzzer does.
  void run_one(const Case& one, const Observer& observe = {});
  /// For a case that has been counted before: only its branches are.
  void run_again(const Case& one, const Observer& observe);
  /// Confirms the findings so far, which restarts the sides.
  TaskResult result();

  Examiner examiner;
  Deadlines deadlines;
  Collector collector;
  Tally tally;

 private:
  std::vector<Case> draw_ahead(CaseSource& source, std::int64_t done) const;
  std::vector<OpenCase> begin(std::span<const Case> cases, Seconds cost_of_one);
  void set_terms(const Case& one);
  void conclude(const Case& one, Verdict verdict, const Observer& observe);
  bool has_gone_bad();

  const Task& task_;
  FileStamps loaded_files_;
  PassedSample passed_;
  std::unique_ptr<Mirror> mirror_;
  /// A call that the reference has accepted, and should again.
  std::optional<Call> canary_;
  std::int64_t refused_in_a_row_ = 0;
  std::int64_t refusals_before_canary_ = 24;
  int spoilings_ = 0;
};

}  // namespace conform
