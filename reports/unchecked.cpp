#include "reports/unchecked.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"

namespace conform {
namespace {

constexpr std::size_t kMostNamed = 10;

}  // namespace

std::string gaps_text(const Endings& endings) {
  std::vector<std::string> parts;
  for (const auto& [gap, gaps] : endings.no_verdict)
    parts.push_back(fmt::format("{} {}", with_commas(gaps.count), name(gap)));
  return join(parts, ", ");
}

std::vector<Lines> gap_rows(const RunResults& run) {
  Endings all;
  for (const OpSummary& op : run.ops) all.add(op.endings);
  std::vector<Lines> rows;
  for (const auto& [gap, gaps] : all.no_verdict) {
    rows.push_back(
        {with_commas(gaps.count), std::string(name(gap)), std::string(explanation(gap))});
  }
  if (all.metadata_only > 0) {
    rows.push_back({with_commas(all.metadata_only), "metadata only",
                    "these agreed, and have random or uninitialised values"});
  }
  return rows;
}

Lines unchecked_lines(const RunResults& run) {
  std::map<std::string_view, std::map<std::string, std::vector<std::string>>> subjects;
  for (const OpSummary& op : run.ops) {
    const std::string_view trouble =
        op.got_no_turn()                                                 ? "Out of time"
        : op.status == Coverage::Unreached                               ? "No valid case"
        : op.valid > 0 && op.compared == 0 && op.endings.mismatched == 0 ? "Nothing compared"
        : op.endings.is_mostly_unjudged() ? "Mostly without a verdict"
                                          : "";
    if (!trouble.empty()) subjects[trouble][op.op].push_back(op.pair.subject);
  }
  Lines lines;
  for (const auto& [trouble, by_op] : subjects) {
    std::vector<std::string> names;
    for (const auto& [op, on] : by_op) {
      const std::set<std::string> distinct(on.begin(), on.end());
      names.push_back(fmt::format("{} ({})", op, join({distinct.begin(), distinct.end()}, ", ")));
    }
    lines.push_back(fmt::format("{}: {}", trouble, first_few(names, kMostNamed)));
  }
  if (const auto error = worker_error(run)) lines.push_back("Error in conform's worker: " + *error);
  return lines;
}

std::optional<std::string> worker_error(const RunResults& run) {
  for (const OpSummary& op : run.ops) {
    const auto found = op.endings.no_verdict.find(Gap::WorkerError);
    if (found != op.endings.no_verdict.end()) return op.op + ": " + found->second.first_detail;
  }
  return std::nullopt;
}

}  // namespace conform
