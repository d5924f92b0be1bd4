#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/finding.h"
#include "harness/compare/compare.h"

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

/// Runs cases on a subject and a reference, and compares.
class Examiner {
 public:
  Examiner(Implementation& subject, Implementation& reference);

  Pair pair() const { return {subject_.name(), reference_.name()}; }
  const Capabilities& subject() const { return subject_.capabilities(); }
  const Capabilities& reference() const { return reference_.capabilities(); }

  Verdict examine(const Call& call);
  /// With what `ask_reference` or `run_ahead` gave for the call.
  Verdict examine(const Call& call, Outcome reference);
  /// The same, except that a slow meta kernel is spared most calls that the reference refuses for a
  /// reason that it has often been tried on.
  Verdict examine_thriftily(const Call& call, Outcome reference);
  /// Whether it pays to give `run_ahead` more than one call.
  bool runs_ahead() const;
  /// The reference's outcomes of the first of these calls, at least one, for `examine` to go on
  /// from.
  std::vector<Outcome> run_ahead(std::span<const Call* const> calls);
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
  void announce(Implementation& side, std::span<const Call* const> calls);
  Aspects aspects(const Call& call) const;
  bool has_storage() const { return subject().has_storage && reference().has_storage; }
  std::optional<Outcome> third_opinion(const Call& call);
  Outcome run(Implementation& side, const Call& call, const Mode& mode,
              std::span<const Call> resized = {});
  void examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes, Verdict& verdict);
  bool is_refused_for_its_data(const Call& call, const Mismatch& mismatch);
  std::optional<Evidence> check_expressions(const Evidence& base, const Call& resized,
                                            const Outcome& claim);
  std::optional<Evidence> check_pins(const Evidence& base, const Call& resized);

  Implementation& subject_;
  Implementation& reference_;
  std::map<std::string, int> refusals_;     ///< by symptom
  std::unique_ptr<Implementation> oracle_;  ///< if both sides give values, and neither bounds
  std::set<std::uint64_t> compiled_;
  double patience_ = 1;
};

}  // namespace conform
