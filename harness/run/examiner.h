#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/finding.h"
#include "harness/compare/compare.h"
#include "harness/run/thrift.h"

namespace conform {

/// What became of one case.
struct Verdict {
  Outcome reference;
  Outcome subject;        ///< in its last mode, if it was run
  bool compared = false;  ///< both sides returned
  bool subject_refused = false;
  std::optional<std::string> declined;  ///< why a side gave no verdict
  std::vector<Evidence> evidence;       ///< at most one for each kind and symptom
  Trail trail;                          ///< of the reference, and of the subject in every mode
};

/// A case whose first calls have been made.
struct Begun {
  Outcome reference;
  Effort effort = Effort::EveryMode;
  std::optional<Outcome> subject;  ///< in its first mode
};

/// Runs cases on a subject and a reference, and compares.
class Examiner {
 public:
  Examiner(Implementation& subject, Implementation& reference);

  Pair pair() const { return {subject_.name(), reference_.name()}; }
  const Capabilities& subject() const { return subject_.capabilities(); }
  const Capabilities& reference() const { return reference_.capabilities(); }

  Verdict examine(const Call& call);
  /// The same, with as much effort as Thrift grants.
  Verdict examine_thriftily(const Call& call);
  /// Whether it pays to `begin` cases together.
  bool runs_ahead() const;
  /// Makes the first calls of some of these cases, from the first on, for `finish` to go on from.
  std::vector<Begun> begin(std::span<const Call* const> calls, bool thriftily);
  Verdict finish(const Call& call, Begun begun);
  /// The same kind and symptom as `earlier`, if this call shows them. It runs no more than it must.
  std::optional<Evidence> reproduce(const Call& call, const Evidence& earlier);
  Outcome ask_reference(const Call& call);
  void restart();
  /// Only a kernel that has data can overrun it.
  void restart_sides_with_data();
  /// The share of the time limit after which a call counts as hung.
  void set_patience(double patience) { patience_ = patience; }

  /// Whether a side compiles its calls, which makes each new kind of call costly.
  bool compiles() const { return subject().compiles || reference().compiles; }
  /// How many kinds of call such a side has been given since its last restart.
  std::size_t compilations() const { return compiled_.size(); }
  bool would_compile(const Call& call) const;

 private:
  std::optional<std::string> too_large_for(const Implementation& side, const Call& call) const;
  /// The call as that side gets it, if not as it is.
  std::optional<Call> moved_for(const Implementation& side, const Call& call) const;
  bool wants_values(const Call& call) const;
  Aspects aspects(const Call& call) const;
  bool has_storage() const { return subject().has_storage && reference().has_storage; }
  std::optional<Outcome> third_opinion(const Call& call);
  Outcome run(Implementation& side, const Call& call, const Mode& mode,
              std::span<const Call> resized = {});
  /// In its first mode. As `Implementation::run_many`, it may stop early.
  std::vector<Outcome> run_many(Implementation& side, std::span<const Call* const> calls);
  Verdict examine(const Call& call, bool thriftily);
  void examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes, Verdict& verdict);
  /// Compares the verdict's two outcomes.
  void judge(const Call& call, const Mode& mode, std::span<const Call> resized, Verdict& verdict);
  bool is_refused_for_its_data(const Call& call, const Mismatch& mismatch);
  std::optional<Evidence> check_expressions(const Evidence& base, const Call& resized,
                                            const Outcome& claim);
  std::optional<Evidence> check_pins(const Evidence& base, const Call& resized);

  Implementation& subject_;
  Implementation& reference_;
  Thrift thrift_;
  std::unique_ptr<Implementation> oracle_;  ///< if both sides give values, and neither bounds
  std::set<std::uint64_t> compiled_;
  double patience_ = 1;
};

}  // namespace conform
