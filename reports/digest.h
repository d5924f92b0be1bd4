#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/run_results.h"
#include "reports/layout.h"
#include "reports/ranking.h"

namespace conform {

std::string_view name(Coverage coverage);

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
