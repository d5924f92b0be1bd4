#pragma once

#include <map>
#include <vector>

#include "core/run_results.h"
#include "harness/campaign/deadlines.h"
#include "harness/run/examiner.h"

namespace conform {

/// Turns the mismatches of one overload and pair into findings: shrunk, one a cause, confirmed.
class Collector {
 public:
  enum class Keep {
    Smallest,
    AsGiven,  ///< a replay shows the case as it is, and shrinks only to learn its cause
  };

  Collector(Examiner& examiner, Keep keep, const Deadlines& deadlines)
      : examiner_(examiner), keep_(keep), deadlines_(deadlines) {}

  Keep keeps() const { return keep_; }
  /// Goes on from findings that are confirmed already.
  void start_from(std::vector<Finding> findings);
  /// `tampered`: the call's arguments were not drawn to suit each other. Says why if the mismatch
  /// is no verdict on the call after all.
  std::optional<NoVerdict> add(const Evidence& evidence, bool tampered);
  /// A case with another mismatch still passes as far as each finding that it lacks is concerned.
  /// Where one fault shows on every call, the others have no further passing calls.
  void note_what_it_lacks(const Call& call, const Verdict& verdict);
  /// A death on a call that was no case.
  void add_death_aside(const Evidence& evidence);
  /// The user has given a valid call, so that generated ones are more than guesses.
  void note_example() { has_example_ = true; }
  /// Of those that at most so many cases have shown.
  int serious_causes(std::int64_t most_cases = INT64_MAX) const;
  /// The findings so far, each with what fresh processes need to show it again.
  std::vector<Finding> confirmed(OpSummary& summary);

 private:
  std::optional<NoVerdict> fold(const Evidence& evidence, bool tampered);
  /// The most specific one that fits.
  Finding* finding_for(const Evidence& evidence);
  /// The case gives arguments that the finding does not need, and does not fail without them.
  bool may_hide_another_cause(const Finding& finding, const Evidence& evidence);
  void add_crash(const Evidence& evidence, bool tampered, Finding* known);
  void add_hang(const Evidence& evidence, bool tampered);
  Finding investigate(const Evidence& evidence, bool tampered);
  /// For a mismatch that its call does not show every time.
  Finding explain(const Evidence& evidence, bool tampered);
  bool confirm(Finding& finding);
  void keep_if_least_odd(const Evidence& evidence, const Finding* known, bool tampered);
  /// Those that have no diagnosis, or that a less odd case has shown since.
  void diagnose_findings();
  void doubt_guesses(const OpSummary& summary);
  Finding as_found(const Evidence& evidence, bool tampered) const;
  bool is_out_of_time() const { return must_stop(examiner_.terms.cutoff); }

  Examiner& examiner_;
  Keep keep_;
  const Deadlines& deadlines_;
  std::vector<Finding> findings_;
  bool has_example_ = false;
  std::map<std::string, Call> confirmed_;                            ///< by id
  std::map<std::string, Evidence> before_shrinking_;                 ///< by id
  std::map<std::string, std::pair<int, int>> tries_with_arguments_;  ///< by cause
  std::map<std::string, std::pair<int, Evidence>> least_odd_;  ///< by what its cases have in common
};

}  // namespace conform
