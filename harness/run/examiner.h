#pragma once

#include <optional>
#include <vector>

#include "harness/run/pairing.h"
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
class Examiner : public Pairing {
 public:
  Examiner(Implementation& subject, Implementation& reference)
      : Pairing(subject, reference), thrift_(subject.capabilities(), reference.capabilities()) {}

  Verdict examine(const Call& call);
  /// The same, with as much effort as Thrift grants.
  Verdict examine_thriftily(const Call& call);
  /// Makes the first calls of some of these cases, from the first on, for `finish` to go on from.
  std::vector<Begun> begin(std::span<const Call* const> calls, bool thriftily);
  Verdict finish(const Call& call, Begun begun);
  /// The same kind and symptom as `earlier`, if this call shows them. It runs no more than it must.
  std::optional<Evidence> reproduce(const Call& call, const Evidence& earlier);

 private:
  Verdict examine(const Call& call, bool thriftily);
  void examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes, Verdict& verdict);
  /// Compares the verdict's two outcomes.
  void judge(const Call& call, const Mode& mode, std::span<const Call> resized, Verdict& verdict);
  bool is_refused_for_its_data(const Call& call, const Mismatch& mismatch);

  Thrift thrift_;
};

}  // namespace conform
