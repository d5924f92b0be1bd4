#include <fmt/core.h>

#include <algorithm>

#include "reports/finding_text.h"
#include "reports/html/parts.h"
#include "reports/layout.h"

namespace conform::html {
namespace {

constexpr std::size_t kMostOverloadsInOpenTable = 30;

/// The counts of all that happened, in the style of what tells most.
Json cell_view(const Reach& reach, DType dtype) {
  const auto found = reach.verdicts.find(dtype);
  const Reach::Verdicts of = found == reach.verdicts.end() ? Reach::Verdicts{} : found->second;
  std::string text;
  for (const auto& [mark, count] :
       {std::pair{"✗", of.failed}, {"✓", of.passed}, {"–", of.declined}}) {
    if (count > 0) text += fmt::format("{}{}{}", text.empty() ? "" : " ", mark, count);
  }
  return {{"text", text},
          {"style", of.failed > 0     ? "fail"
                    : of.passed > 0   ? "pass"
                    : of.declined > 0 ? "decline"
                                      : ""}};
}

Json table_view(const Pair& pair, const std::vector<const OpSummary*>& ops) {
  std::set<DType> dtypes;
  for (const DType dtype : tensor_dtypes()) {
    if (is_standard(dtype)) dtypes.insert(dtype);
  }
  for (const OpSummary* op : ops) {
    for (const auto& [dtype, verdicts] : op->reach.verdicts) dtypes.insert(dtype);
  }
  Json view{{"pair", pair_text(pair)}};
  for (const DType dtype : dtypes) view["dtypes"].push_back(name(dtype));
  std::map<std::string, std::int64_t> totals;
  for (const OpSummary* op : ops) {
    Json cells;
    for (const DType dtype : dtypes) {
      cells.push_back(cell_view(op->reach, dtype));
      ++totals[cells.back().at("style")];
    }
    view["rows"].push_back({{"op", op->op}, {"cells", std::move(cells)}});
  }
  view["totals"] = fmt::format("Cells: {} passed, {} failed, {} declined, {} untried.",
                               totals["pass"], totals["fail"], totals["decline"], totals[""]);
  return view;
}

}  // namespace

Json conformance_tables(const RunResults& run) {
  std::map<Pair, std::vector<const OpSummary*>> by_pair;
  for (const OpSummary& op : run.ops) by_pair[op.pair].push_back(&op);
  Json tables;
  for (const auto& [pair, ops] : by_pair) {
    // Results of a release that did not count them would seem untried.
    if (std::ranges::all_of(ops, [](const OpSummary* op) { return op->reach.verdicts.empty(); }))
      continue;
    tables.push_back(table_view(pair, ops));
    tables.back()["open"] = by_pair.size() == 1 && ops.size() <= kMostOverloadsInOpenTable;
  }
  return tables;
}

}  // namespace conform::html
