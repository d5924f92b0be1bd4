#pragma once

#include "cli/options.h"
#include "harness/campaign/prove.h"

namespace conform {

/// Proves the groups of a run that the command is to prove. Notes say what was left unproved.
class Proving {
 public:
  explicit Proving(const Options& options) : options_(options) {}

  /// Goes on to those that have no proof yet, until the run is that old.
  void prove(RunResults& run, std::optional<Seconds> until, const OnProved& on_proved);
  /// Gives a finding the proof of its group.
  void apply(Finding& finding) const;
  void add_note(RunResults& run) const;

 private:
  bool is_wanted(const Finding& finding, const RunResults& run) const;
  bool is_waiting(const Finding& finding) const;

  const Options& options_;
  std::optional<Workbench> workbench_;  ///< with the compilers, whose set-up takes seconds
  std::map<std::string, Proof> proofs_;
  std::set<std::string> tried_;
};

}  // namespace conform
