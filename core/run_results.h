#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

enum class Coverage {
  Checked,    ///< the reference accepted a case
  Unreached,  ///< it accepted none
  Skipped,
};

/// What was done for one overload and pair.
struct OpSummary {
  std::string op;
  Pair pair;
  Coverage status = Coverage::Checked;
  std::string reason;  ///< unless checked; else why it stopped early or compared nothing
  std::int64_t cases = 0;
  std::int64_t valid = 0;        ///< the reference returned
  std::int64_t compared = 0;     ///< both sides returned
  std::int64_t declined = 0;     ///< a side could give no verdict
  std::int64_t unconfirmed = 0;  ///< mismatches that a fresh process did not show again
};

/// All that a run reports.
struct RunResults {
  bool complete = true;
  bool from_files = false;  ///< a replay or a shrink: its cases were read, not generated
  std::uint64_t seed = 0;
  double seconds = 0;
  std::map<std::string, std::string> versions;  ///< "conform", and "torch" if it was used
  /// What a replay or a repro needs again: each --import, and --python if it was given.
  std::vector<std::string> imports;
  std::string python;
  std::vector<std::string> notes;  ///< what was left out, and why
  std::vector<OpSummary> ops;
  std::vector<Finding> findings;
};

}  // namespace conform
