#include "reports/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "core/text.h"
#include "reports/finding_text.h"
#include "reports/unchecked.h"

namespace conform {
namespace {

/// Sets of indices that can be merged. The least index of a set leads it.
class Partition {
 public:
  explicit Partition(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t leader(std::size_t index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  void merge(std::size_t a, std::size_t b) {
    a = leader(a);
    b = leader(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::size_t> parents_;
};

/// The ATen operators that get this part of their results from the same code, if any do.
std::optional<std::string> shared_machinery(const Finding& finding) {
  const Schema& schema = *finding.evidence.call.schema;
  if (!schema.name.starts_with("aten::")) return std::nullopt;
  if (schema.has_out() && contains(finding.evidence.mismatch.symptom, "out tensor")) return "out=";
  if (schema.name.starts_with("aten::_foreach_")) return "foreach";
  if (schema.has_tag("pointwise")) return "pointwise";
  return std::nullopt;
}

/// Findings that have a key in common are folded.
std::vector<std::string> fold_keys(const Finding& finding, Folding folding) {
  const std::string triage = finding.known    ? "known: " + finding.known->reason
                             : finding.is_old ? "old"
                                              : "";
  const std::string how_often = finding.evidence.intermittent      ? "by luck"
                                : finding.evidence.earlier.empty() ? ""
                                                                   : "after other calls";
  const auto within = [&](const std::string& scope) {
    return join({scope, finding.cause(), finding.garbage, triage, how_often}, "\n");
  };
  std::vector<std::string> keys{within(finding.op())};
  if (folding == Folding::AcrossPairs) return keys;
  if (finding.known) return {fmt::format("{}\n{}", name(finding.kind()), triage)};
  const std::string pair = pair_text(finding.pair);
  if (severity(finding.kind()) < Severity::High) {
    keys.push_back(within(pair));
    return keys;
  }
  // "Sizes differ" says nothing of why, so it takes related operators to make it one cause.
  keys.push_back(within(pair + " " + finding.evidence.call.schema->functional_name()));
  if (const auto shared = shared_machinery(finding)) keys.push_back(within(pair + " " + *shared));
  return keys;
}

/// Lower for the finding that better stands for its cause: a public operator, and a small case.
auto obscurity(const Finding& finding) {
  const Call& call = finding.evidence.call;
  double size = 0;
  for (const auto& slot : call.tensors()) size += 1.0 + slot.spec->rank() + slot.spec->numel();
  return std::tuple(contains(call.op(), "::_"), call.schema->has_out(), size, call.op(),
                    finding.pair);
}

auto urgency(const Cause& cause) {
  const Finding& shown = cause.shown();
  return std::tuple(cause.standing, -static_cast<int>(severity(shown.kind())),
                    !shown.garbage.empty(), shown.kind(), -std::ssize(cause.findings), shown.op(),
                    &shown);
}

template <typename Text>
std::vector<std::string> distinct(const std::vector<const Finding*>& findings, const Text& text) {
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const Finding* finding : findings) {
    if (seen.insert(text(*finding)).second) texts.push_back(text(*finding));
  }
  return texts;
}

template <typename Key>
std::int64_t count_in(const std::map<Key, std::int64_t>& counts, Key key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

std::string outcome_of_run(const Totals& totals, Severity fail_on, bool is_judged) {
  const std::string threshold =
      fail_on == Severity::Low ? "" : fmt::format(" at or above {}", name(fail_on));
  if (const std::int64_t failing = totals.count(Standing::Failing); failing > 0) {
    return fmt::format("FAILED: {}{}", counted(failing, "new finding"), threshold);
  }
  if (!is_judged) return "NO VERDICT: nothing was compared";
  return "PASSED: no new finding" + threshold;
}

}  // namespace

Standing standing_of(const Finding& finding, Severity fail_on) {
  if (finding.known) return Standing::Known;
  if (finding.is_old) return Standing::Open;
  return severity(finding.kind()) >= fail_on ? Standing::Failing : Standing::Minor;
}

std::string_view name(Standing standing) {
  constexpr std::string_view kNames[]{"new", "minor", "still open", "known"};
  return kNames[static_cast<int>(standing)];
}

std::string_view name(Coverage coverage) {
  if (coverage == Coverage::Checked) return "checked";
  return coverage == Coverage::Unreached ? "unreached" : "skipped";
}

std::vector<std::string> Cause::ops() const {
  return distinct(findings, [](const Finding& finding) { return finding.op(); });
}

std::vector<std::string> Cause::pairs() const {
  return distinct(findings, [](const Finding& finding) { return pair_text(finding.pair); });
}

std::vector<Cause> fold_by_cause(const std::vector<Finding>& findings, Severity fail_on,
                                 Folding folding) {
  Partition partition(findings.size());
  std::map<std::string, std::size_t> first_with_key;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (const std::string& key : fold_keys(findings[i], folding)) {
      partition.merge(i, first_with_key.try_emplace(key, i).first->second);
    }
  }
  std::map<std::size_t, std::vector<const Finding*>> sets;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    sets[partition.leader(i)].push_back(&findings[i]);
  }
  std::vector<Cause> causes;
  for (auto& [leader, members] : sets) {
    std::sort(members.begin(), members.end(),
              [](const Finding* a, const Finding* b) { return obscurity(*a) < obscurity(*b); });
    causes.push_back({standing_of(findings[leader], fail_on), std::move(members)});
  }
  std::sort(causes.begin(), causes.end(),
            [](const Cause& a, const Cause& b) { return urgency(a) < urgency(b); });
  return causes;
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
  std::string text =
      fmt::format("Against {}: {} new, {} still open, {} fixed", versions_text(changes.versions),
                  with_commas(std::ranges::count_if(run.findings, is_new)),
                  with_commas(std::ranges::count_if(run.findings, &Finding::is_old)),
                  with_commas(std::ssize(changes.fixed)));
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
  std::string text = outcome_of_run(totals, fail_on, has_any_verdict(run));
  totals.findings.erase(Standing::Failing);
  if (!totals.findings.empty()) text += fmt::format(" (besides {})", totals.findings_text());
  const bool has_error = worker_error(run).has_value();
  if (run.complete && !has_error) return text;
  // No search for the word may take it for a pass.
  return (has_error ? "ERROR: so far, " : "INCOMPLETE: so far, ") +
         text.substr(text.find(": ") + 2);
}

}  // namespace conform
