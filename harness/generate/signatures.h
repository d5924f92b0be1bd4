#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

// A call's signature is its ranks, its dtypes, which sizes are 0 or 1, and its other arguments.
// A side that compiles pays for each, so a run can afford a few dozen and must choose them well.

/// Remembers the kinds of argument that have been tried, alone and in pairs.
class Novelty {
 public:
  /// For compilers the kinds are finer: exact dtypes, lengths, layouts and special numbers.
  explicit Novelty(bool for_compilers = false) : for_compilers_(for_compilers) {}

  /// Zero if the call would add none of them, and else the higher the sooner it should be tried.
  int of(const Call& call) const;
  void add(const Call& call);
  /// A kind that is refused again and again is one that the operator lacks, and stops being new.
  void add_refused(const Call& call);

 private:
  bool for_compilers_;
  std::unordered_set<std::uint64_t> seen_;
  std::unordered_map<std::uint64_t, int> refusals_;
};

/// The operands get other values; indices and masks keep theirs. For compilers, the kind of value
/// set is drawn too.
Call with_other_values(Draw& draw, Call call);
/// Sizes above 1 become others above 1, and equal ones stay equal.
Call with_other_sizes(Draw& draw, const Call& call);

}  // namespace conform
