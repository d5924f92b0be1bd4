#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

// A call's signature is its ranks, its dtypes, which sizes are 0 or 1, and its other arguments.
// A side that compiles pays for each, so a run can afford a few dozen and must choose them well.

/// Remembers the kinds of argument that have been tried, alone and in pairs.
class Novelty {
 public:
  /// Zero if the call would add none of them, and else the higher the sooner it should be tried.
  int of(const Call& call) const;
  void add(const Call& call);

 private:
  std::set<std::string> seen_;
};

/// The operands get other values; indices and masks keep theirs.
Call with_other_values(Draw& draw, Call call);
/// Sizes above 1 become others above 1, and equal ones stay equal.
Call with_other_sizes(Draw& draw, const Call& call);

}  // namespace conform
