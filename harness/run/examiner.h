#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/catalog.h"
#include "harness/run/pairing.h"
#include "harness/run/retrial.h"
#include "harness/run/thrift.h"

namespace conform {

/// What became of one case.
struct Verdict {
  Outcome reference;
  Outcome subject;        ///< in its last mode, if it was run
  bool compared = false;  ///< both sides returned
  bool subject_refused = false;
  bool has_no_values = false;  ///< both compute them, and the results are random or uninitialised
  std::optional<NoVerdict> no_verdict;
  std::vector<Evidence> evidence;  ///< at most one for each kind and symptom
  Trail trail;                     ///< of the reference, and of the subject in every mode
  std::uint32_t modes = 0;         ///< a bit for each of the subject's that it was tried in
  /// Of a custom operator's fake kernel, whose checks say what its author means it to take.
  std::optional<Outcome> refusal;

  /// What tells the generator whether the call was valid.
  const Outcome& on_validity() const { return refusal ? *refusal : reference; }
  bool was_tried_in(std::size_t mode) const { return (modes >> mode % 32 & 1) != 0; }
  Ending ending() const {
    if (!evidence.empty()) return Ending::Mismatch;
    if (no_verdict) return Ending::NoVerdict;
    return reference.returned() ? Ending::Agreed : Ending::Invalid;
  }
};

/// A case that the reference has answered, and the subject may have.
struct OpenCase {
  struct InMode {
    const Mode* mode;
    std::optional<Outcome> subject;
  };

  Outcome reference;
  std::vector<InMode> modes;  ///< those that it is tried in
};

/// Whether a generated call goes to that mode of a compiler. Calls that one kernel can serve agree.
bool is_compiled_in(const Mode& mode, const Call& call);

/// Runs cases on a subject and a reference, and compares.
class Examiner : public Pairing {
 public:
  Examiner(Implementation& subject, Implementation& reference)
      : Pairing(subject, reference), thrift_(subject.capabilities(), reference.capabilities()) {}

  /// In every mode, or with as much effort as Thrift grants.
  Verdict examine(const Call& call, bool thriftily = false);
  Verdict examine_in(const Call& call, const Mode& mode);
  /// Makes the first calls of some of these cases, from the first on, for `finish` to go on from.
  /// They must fit the pair.
  std::vector<OpenCase> begin(std::span<const Call* const> calls, bool thriftily);
  Verdict finish(const Call& call, OpenCase open);
  /// Starts both sides anew, and has them make these calls.
  void start_after(const std::vector<Call>& earlier, const Mode& mode);
  /// The kind and symptom of `wanted`, in its mode and after its earlier calls, if this call shows
  /// them, and for a regression passes on the other build. It runs no more than it must. If the
  /// sides agree, the call is added to `agreed`.
  std::optional<Evidence> reproduce(const Call& call, const Evidence& wanted,
                                    std::vector<Call>* agreed = nullptr);
  /// Runs the evidence's call, in its mode and after its earlier calls.
  Retrial retry(const Evidence& wanted);
  /// For the generator: the refusal of a custom operator's fake kernel, else the reference's
  /// outcome.
  Outcome ask_validity(const Call& call);
  /// For the generator: see `Generator::ReadSource`.
  std::string constants_in_source(const Call& call);
  /// What goes into `Evidence::doubt`.
  std::string doubt_about(const Evidence& evidence);
  /// Why a finding may be harmless, if even its worst case is off by so little.
  std::string doubt_about_a_rounding(const Evidence& worst) const;
  /// What the other build does with the case of this mismatch.
  std::optional<Since> since_of(const Evidence& evidence) const;

  /// The same pair on another build of PyTorch, and that build's operators.
  struct OtherBuild {
    Examiner& examiner;
    const Catalog& catalog;
    const Json& changed_functions;  ///< as worker/changes.py tells them, if they are known
  };
  std::optional<OtherBuild> other_build;

 private:
  OpenCase opened(const Call& call, Outcome reference, bool thriftily);
  /// Of the cases that are due in that mode, those whose reference's outcome is chosen.
  void ask_ahead(std::span<const Call* const> calls, std::vector<OpenCase>& cases, const Mode& mode,
                 const std::function<bool(const Outcome&)>& is_chosen);
  void examine_in_mode(const Call& call, const Mode& mode, bool at_other_sizes, Verdict& verdict);
  /// Compares the verdict's two outcomes.
  void judge(const Call& call, const Mode& mode, std::span<const Call> resized, Verdict& verdict);
  std::optional<NoVerdict> gap_in(const Call& call, const Verdict& verdict) const;
  std::optional<Outcome> refusal_of_fake_kernel(const Call& call);
  bool is_refused_for_its_data(const Call& call, const Mismatch& mismatch);

  Thrift thrift_;
  std::map<const Mode*, std::int64_t> cases_for_;
};

}  // namespace conform
