#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/run_results.h"
#include "reports/layout.h"

namespace conform {

/// What a finding means for the run, in the order in which reports show them.
enum class Standing {
  Failing,  ///< new, and at or above --fail-on
  Minor,    ///< new, and below it
  Open,     ///< the run that this one is set against had it too
  Known,
};

Standing standing_of(const Finding& finding, Severity fail_on);
std::string_view name(Standing standing);
std::string_view name(Coverage coverage);

/// Findings that people see as one.
struct Cause {
  Standing standing;
  /// The first, which has the smallest case, stands for them all.
  std::vector<const Finding*> findings;

  const Finding& shown() const { return *findings.front(); }
  /// Each once, that of `shown` first.
  std::vector<std::string> ops() const;
  std::vector<std::string> pairs() const;
};

enum class Folding {
  AcrossPairs,  ///< findings that share their overload and cause
  /// Those, and findings that share their pair and cause: if high, only among related operators.
  /// Known findings fold by their kind and reason.
  AcrossOverloads,
};

/// By standing, then the most severe first, with those that need garbage input last among equals.
std::vector<Cause> fold_by_cause(const std::vector<Finding>& findings, Severity fail_on,
                                 Folding folding);

/// The sums of some of a run's overloads and pairs.
struct Totals {
  std::map<Coverage, std::int64_t> overloads;
  std::int64_t cases = 0;
  std::int64_t valid = 0;
  std::int64_t compared = 0;
  std::int64_t without_verdict = 0;
  std::map<Standing, std::int64_t> findings;

  void add(const OpSummary& op);
  std::int64_t count(Coverage coverage) const;
  std::int64_t count(Standing standing) const;
  /// "2 new, 1 minor, 3 known", or nothing.
  std::string findings_text() const;
};

struct RunTotals {
  RunTotals(const RunResults& run, Severity fail_on);

  /// A row of headings, and a row for each pair.
  std::vector<Lines> table_by_pair() const;

  Totals all;
  std::map<Pair, Totals> by_pair;
  std::map<std::pair<std::string, Pair>, Totals> by_op;
};

/// "Against conform 0.1.0, torch 2.5.1: 2 new, 5 still open, 1 fixed", for a run that has changes.
std::string changes_text(const RunResults& run);

/// Whether it found anything, or compared a valid case in full.
bool has_any_verdict(const RunResults& run);

/// The line that closes a report: whether the run passes, and why.
std::string verdict(const RunResults& run, Severity fail_on);

}  // namespace conform
