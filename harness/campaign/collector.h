#pragma once

#include <map>
#include <vector>

#include "core/run_results.h"
#include "harness/run/examiner.h"
#include "harness/run/interrupt.h"

namespace conform {

/// Turns the mismatches of one overload and pair into findings: shrunk, one a cause, confirmed.
class Collector {
 public:
  enum class Keep {
    Smallest,
    AsGiven,  ///< a replay shows the case as it is, and shrinks only to learn its cause
  };

  /// A little after the run's `end`, shrinking stops.
  Collector(Examiner& examiner, Keep keep, Deadline end = {})
      : examiner_(examiner), keep_(keep), end_(end ? *end + Seconds(2) : end) {}

  /// Goes on from findings that are confirmed already.
  void start_from(std::vector<Finding> findings);
  /// `tampered`: the call's arguments were not drawn to suit each other.
  void add(const Evidence& evidence, bool tampered);
  /// The findings so far that fresh processes show again; `summary` counts the rest.
  std::vector<Finding> confirmed(OpSummary& summary);

 private:
  /// The case gives arguments that the finding does not need, and few such have been shrunk yet.
  bool may_hide_another_cause(const Finding& finding, const Evidence& evidence);
  void add_crash(const Evidence& evidence, bool tampered);
  Finding investigate(const Evidence& evidence, bool tampered);
  bool crashes_every_time(const Evidence& evidence);

  Examiner& examiner_;
  Keep keep_;
  Deadline end_;
  std::vector<Finding> findings_;
  std::map<std::string, Call> confirmed_;            ///< by id
  std::map<std::string, int> tries_with_arguments_;  ///< by cause
  std::int64_t unconfirmed_crashes_ = 0;
  std::int64_t unconfirmed_ = 0;
  double patience_ = 1;
};

}  // namespace conform
