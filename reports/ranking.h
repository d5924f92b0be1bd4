#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

/// What a finding means for the run, in the order in which reports show them.
enum class Standing {
  Failing,     ///< new, and at or above --fail-on
  Minor,       ///< new, and below it
  Discovered,  ///< it would fail the run, if regressions alone did not
  Open,        ///< the run that this one is set against had it too
  Known,
};

Standing standing_of(const Finding& finding, Severity fail_on);
std::string_view name(Standing standing);

/// Findings that people see as one.
struct Cause {
  Standing standing;
  /// The first stands for them all.
  std::vector<const Finding*> findings;

  const Finding& shown() const { return *findings.front(); }
  /// Each once, that of `shown` first.
  std::vector<std::string> ops() const;
  std::vector<std::string> pairs() const;
};

enum class Folding {
  AcrossPairs,  ///< findings that share their overload and cause
  /// The findings of a group. Those of a low kind fold by their cause, or the reason they are
  /// known.
  AcrossOverloads,
};

/// The one that was proved, else an ordinary case of a public operator that models call.
bool stands_better_for_group(const Finding* a, const Finding* b);

/// By standing, and then by what is worth fixing first (docs/origins.md).
std::vector<Cause> fold_by_cause(const std::vector<Finding>& findings, Severity fail_on,
                                 Folding folding);

/// A row of headings, and a row for each of these, with its rank.
std::vector<std::vector<std::string>> ranking_table(std::span<const Cause> causes);

}  // namespace conform
