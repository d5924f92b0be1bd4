#pragma once

#include <map>
#include <vector>

#include "core/run_results.h"
#include "harness/run/examiner.h"

namespace conform {

/// Turns the mismatches of one overload and pair into findings: confirmed, shrunk, one a cause.
class Collector {
 public:
  enum class Keep {
    Smallest,
    AsGiven,  ///< a replay shows the case as it is, and shrinks only to learn its cause
  };

  Collector(Examiner& examiner, Keep keep) : examiner_(examiner), keep_(keep) {}

  /// `tampered`: the call's arguments were not drawn to suit each other.
  void add(const Evidence& evidence, bool tampered);
  /// The findings, and in `summary` the count of those that a fresh process did not show again.
  /// It leaves fresh processes for the next task.
  std::vector<Finding> finish(OpSummary& summary);

 private:
  struct Group {
    Finding finding;
    bool only_when_tampered;
  };

  std::optional<Finding> investigate(const Evidence& evidence);
  Evidence shrunk(const Evidence& evidence);
  std::optional<Evidence> confirmed(const Evidence& evidence);
  void merge(Group group);

  Examiner& examiner_;
  Keep keep_;
  std::vector<Group> groups_;
  std::map<std::pair<Kind, std::string>, int> unconfirmed_;
};

}  // namespace conform
