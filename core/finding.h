#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/implementation.h"
#include "core/origin.h"

namespace conform {

enum class Severity { Low, Medium, High };

enum class Kind {
  Size,
  DType,
  Device,
  Stride,
  Alias,
  Mutation,
  Symbolic,
  Value,
  RejectsValid,
  Missing,
  Specializes,
  Crash,
  AcceptsInvalid,
  Unimplemented,
};

std::string_view name(Kind kind);
std::string_view name(Severity severity);
Severity severity(Kind kind);
/// An unknown name is an InputError.
Kind parse_kind(std::string_view text);
Severity parse_severity(std::string_view text);

/// What a finding does to a compiled program.
enum class Impact {
  None,
  Break,  ///< only `fullgraph` or export fails
  Error,  ///< it raises or dies
  Wrong,  ///< it silently gives another result
};

std::string_view name(Impact impact);
Impact parse_impact(std::string_view text);

/// What an earlier build did with the case of a mismatch.
enum class Since {
  Regressed,  ///< it passed
  Existing,   ///< it failed in the same way
  Flaky,      ///< one of the builds does not do the same every time
  Discovered,
};

std::string_view name(Since since);
Since parse_since(std::string_view text);

enum class Side { Subject, Reference };

struct Pair {
  std::string subject;
  std::string reference;
  auto operator<=>(const Pair&) const = default;
};

/// Where two outcomes differ, so that a report can point there and a script can look there.
struct Place {
  std::optional<std::size_t> result;    ///< in the flattened results
  std::string argument;                 ///< a tensor argument; for `specializes`, "self.size(0)"
  std::optional<std::int64_t> element;  ///< for `value`, in row-major order
  double tolerance = 0;                 ///< for `value`: how far apart that element may be
  /// The side that crashed, or that aliases or writes `argument` against the schema.
  std::optional<Side> culprit;
  /// For `value`, if the oracle judged between two other sides: its element, which `tolerance` is
  /// then around.
  std::optional<Scalar> truth;
  bool is_about_all_sizes = false;  ///< each is possible, but not together
};

/// One difference between two outcomes.
struct Mismatch {
  Kind kind = Kind::Size;
  /// What was seen, without the sizes, dtypes and values of the case: the same on every seed.
  std::string symptom;
  std::string message;
  Place place;
};

/// How often an intermittent mismatch showed: in the run, and then with its case in new processes.
struct Recurrence {
  std::int64_t cases = 0;  ///< among which the finding has its `count`
  std::int64_t reruns = 0;
  std::int64_t shown = 0;
};

/// A mismatch with all that it takes to show it again.
struct Evidence {
  Call call;
  Mode mode;  ///< the subject's
  Mismatch mismatch;
  Outcome subject;
  Outcome reference;
  /// For `symbolic` and `specializes`: the call at the other sizes, which `reference` is then the
  /// outcome of. For `symbolic`, `subject` is what its expressions give there.
  std::optional<Call> resized;
  /// One side takes only CPU tensors, so it ran the call there, and the devices of its results
  /// come from the device rule. Nothing else was compared.
  bool moved = false;
  /// Calls of the same overload that the process must have made first.
  std::vector<Call> earlier;
  /// If it does not show every time.
  std::optional<Recurrence> intermittent;
  bool has_backward = false;   ///< the sides ran a backward pass too
  bool is_given = false;       ///< the user gave this very call
  std::optional<Since> since;  ///< if that was found out
  /// Why no caller may be meant to make this call, if a kernel has said so.
  std::string doubt;

  bool is_regression() const { return since == Since::Regressed; }
  bool is_hang() const { return subject.hung_after > 0 || reference.hung_after > 0; }
};

/// What a known list says of a finding.
struct Triage {
  std::string reason;
  std::string fault;        ///< the implementation that is wrong, or "schema"; empty if unsettled
  bool deliberate = false;  ///< the two sides differ on purpose
  std::string url;          ///< of the upstream issue
  bool is_model_labelled = false;
  bool is_untriaged = false;  ///< the reason only restates the kind
};

/// The calls that tell a finding from a later one of the same name.
struct Outline {
  /// The `args` of calls that were a step of the shrinker away from it, and passed.
  std::vector<std::string> passing;
  /// Digests of the `args` of its first cases.
  std::set<std::string> failing;
  /// Those of the user's examples that show it, whatever their values.
  std::set<std::string> examples;
};

/// What was learnt of a finding once its case was minimal.
struct Diagnosis {
  std::optional<CodeOrigin> origin;
  std::string group;  ///< empty without an origin
  /// The smallest case of those that come nearest to what programs pass, if that is another.
  std::optional<Evidence> ordinary;
  /// What is still unusual about that case, and how much so.
  std::vector<std::string> oddities;
  int oddness = 0;
  std::string public_function;  ///< that makes its call: "torch.linalg.norm"
};

/// What compiled programs did with the ordinary case of a finding.
struct Proof {
  Impact impact = Impact::None;
  std::string finding;  ///< the id of that one, which stands for its group
  std::string script;   ///< empty if they were unharmed
  /// How that program ended under each back end.
  std::vector<std::pair<std::string, std::string>> endings;
};

/// One cause of mismatches in one overload and pair, with its smallest case.
struct Finding {
  Pair pair;
  Evidence evidence;
  /// The traits that its case could not be rid of: "empty", "non-contiguous", "arg:alpha".
  std::vector<std::string> needs;
  std::int64_t count = 1;
  std::optional<Triage> known;
  std::string garbage;              ///< why its input is one that no real program passes, if so
  bool only_when_tampered = false;  ///< no case of it had arguments drawn to suit each other
  bool is_old = false;              ///< the run that this one is set against had it too

  /// The subject's modes that show its case, if it has several.
  std::vector<std::string> modes;
  std::optional<Diagnosis> diagnosis;
  std::optional<Proof> proof;
  Outline outline;
  /// Why an entry of the known list that names it does not excuse it.
  std::string unexcused;
  std::optional<Since> since;  ///< only in a run that fails on regressions alone

  const std::string& op() const { return evidence.call.op(); }
  Kind kind() const { return evidence.mismatch.kind; }
  /// That of its kind, unless it shows on garbage alone.
  Severity weight() const { return garbage.empty() ? severity(kind()) : Severity::Low; }
  const CodeOrigin* origin() const {
    return diagnosis && diagnosis->origin ? &*diagnosis->origin : nullptr;
  }
  const Evidence& ordinary() const {
    return diagnosis && diagnosis->ordinary ? *diagnosis->ordinary : evidence;
  }
  /// Equal for findings that one fix would remove. Without an origin, that is known only of the
  /// forms of one operator.
  std::string group() const;
  /// The kind, symptom and needs.
  std::string cause() const;
  /// Eight hex digits, from the overload, the pair and the cause.
  std::string id() const;
};

}  // namespace conform
