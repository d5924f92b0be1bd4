#include "reports/digest.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "reports/finding_text.h"
#include "reports/unchecked.h"

namespace conform {
namespace {

template <typename Key>
std::int64_t count_in(const std::map<Key, std::int64_t>& counts, Key key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

std::string outcome_of_run(const RunResults& run, const Totals& totals, Severity fail_on) {
  const std::string what = run.fails_only_on_regressions ? "regression" : "new finding";
  const std::string threshold =
      fail_on == Severity::Low ? "" : fmt::format(" at or above {}", name(fail_on));
  if (const std::int64_t failing = totals.count(Standing::Failing); failing > 0) {
    return fmt::format("FAILED: {}{}", counted(failing, what), threshold);
  }
  if (!has_any_verdict(run)) return "NO VERDICT: nothing was compared";
  return "PASSED: no " + what + threshold;
}

}  // namespace

std::string_view name(Coverage coverage) {
  if (coverage == Coverage::Checked) return "checked";
  return coverage == Coverage::Unreached ? "unreached" : "skipped";
}

void Totals::add(const OpSummary& op) {
  ++overloads[op.status];
  cases += op.cases;
  valid += op.valid;
  compared += op.compared;
  without_verdict += op.declined;
}

std::int64_t Totals::count(Coverage coverage) const { return count_in(overloads, coverage); }
std::int64_t Totals::count(Standing standing) const { return count_in(findings, standing); }

std::string Totals::findings_text() const {
  std::vector<std::string> parts;
  for (const auto& [standing, count] : findings) {
    parts.push_back(fmt::format("{} {}", with_commas(count), name(standing)));
  }
  return join(parts, ", ");
}

RunTotals::RunTotals(const RunResults& run, Severity fail_on) {
  for (const OpSummary& op : run.ops) {
    for (Totals* totals : {&all, &by_pair[op.pair], &by_op[{op.op, op.pair}]}) totals->add(op);
  }
  for (const Finding& finding : run.findings) {
    for (Totals* totals : {&all, &by_pair[finding.pair], &by_op[{finding.op(), finding.pair}]}) {
      ++totals->findings[standing_of(finding, fail_on)];
    }
  }
}

std::vector<Lines> RunTotals::table_by_pair() const {
  std::vector<Lines> rows{{"pair", "checked", "unreached", "skipped", "cases", "valid", "compared",
                           "no verdict", "findings"}};
  for (const auto& [pair, sums] : by_pair) {
    rows.push_back({pair_text(pair), with_commas(sums.count(Coverage::Checked)),
                    with_commas(sums.count(Coverage::Unreached)),
                    with_commas(sums.count(Coverage::Skipped)), with_commas(sums.cases),
                    with_commas(sums.valid), with_commas(sums.compared),
                    with_commas(sums.without_verdict), sums.findings_text()});
  }
  return rows;
}

std::string changes_text(const RunResults& run) {
  const Changes& changes = run.changes.value();
  const auto is_new = [](const Finding& one) { return !one.is_old && !one.known; };
  const auto count = [&](const auto& fits) {
    return with_commas(std::ranges::count_if(run.findings, fits));
  };
  const auto has_regressed = [](const Finding& one) { return one.since == Since::Regressed; };
  const auto is_discovered = [&](const Finding& one) { return is_new(one) && !has_regressed(one); };
  const std::string news =
      run.fails_only_on_regressions
          ? fmt::format("{} regressed, {} discovered", count(has_regressed), count(is_discovered))
          : count(is_new) + " new";
  std::string text =
      fmt::format("Against {}: {}, {} still open, {} fixed",
                  changes.versions.empty() ? "no earlier run" : versions_text(changes.versions),
                  news, count(&Finding::is_old), with_commas(std::ssize(changes.fixed)));
  if (changes.unchecked.empty()) return text;
  return fmt::format("{}, {} not checked again", text, with_commas(std::ssize(changes.unchecked)));
}

bool has_any_verdict(const RunResults& run) {
  return !run.findings.empty() || std::ranges::any_of(run.ops, [](const OpSummary& op) {
    return op.endings.total() == op.cases ? op.endings.agreed + op.endings.mismatched > 0
                                          : op.compared > 0;
  });
}

std::string verdict(const RunResults& run, Severity fail_on) {
  Totals totals = RunTotals(run, fail_on).all;
  std::string text = outcome_of_run(run, totals, fail_on);
  totals.findings.erase(Standing::Failing);
  if (!totals.findings.empty()) text += fmt::format(" (besides {})", totals.findings_text());
  const bool has_error = worker_error(run).has_value();
  if (run.complete && !has_error) return text;
  // No search for the word may take it for a pass.
  return (has_error ? "ERROR: so far, " : "INCOMPLETE: so far, ") +
         text.substr(text.find(": ") + 2);
}

}  // namespace conform
