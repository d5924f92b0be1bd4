#include <kainjow/mustache.hpp>

#include "reports/assets.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/html/parts.h"
#include "reports/unchecked.h"

namespace conform::html {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::size_t kMostOpenRows = 100;

/// A template leaves out the section of an empty text, as it does that of an empty list.
mustache::data template_data(const Json& json) {
  if (json.is_string() && json != "")
    return printable(json.get<std::string>(), /*keeps_lines=*/true);
  if (!json.is_structured()) return json == true;
  mustache::data data(json.is_array() ? mustache::data::type::list : mustache::data::type::object);
  for (const auto& item : json.items()) {
    if (json.is_array()) {
      data.push_back(template_data(item.value()));
    } else {
      data.set(item.key(), template_data(item.value()));
    }
  }
  return data;
}

Json table_of(const Lines& heads, std::span<const Lines> rows) {
  Json view{{"heads", heads}};
  for (const Lines& row : rows) view["rows"].push_back({{"cells", row}});
  return view;
}

Json filters_of(const RunResults& run) {
  std::map<std::string, std::set<std::string>> choices;
  for (const OpSummary& op : run.ops) choices["pair"].insert(pair_text(op.pair));
  for (const Finding& finding : run.findings) {
    choices["severity"].emplace(name(finding.weight()));
    choices["kind"].emplace(name(finding.kind()));
  }
  Json filters;
  for (const char* key : {"severity", "kind", "pair"})
    filters.push_back({{"key", key}, {"choices", choices[key]}});
  return filters;
}

Json page_view(const RunResults& run, Severity fail_on) {
  const RunTotals totals(run, fail_on);
  const std::string line = verdict(run, fail_on);
  const std::vector<Lines> by_pair = totals.table_by_pair();
  Json view{{"signature", kHtmlSignature},
            {"style", embedded_text(report_assets(), "report.css")},
            {"script", embedded_text(report_assets(), "report.js")},
            {"verdict", line},
            {"standing", line.starts_with("PASSED") ? "passed" : "failed"},
            {"facts", fmt::format("{}; seed {}; {:.1f} s", versions_text(run.versions), run.seed,
                                  run.seconds)},
            {"changes", run.changes ? changes_text(run) : ""},
            {"filters", filters_of(run)},
            {"sections", sections_of_findings(run, fail_on)},
            {"files", findings_by_file(run)},
            {"notes", run.notes},
            {"conformance", conformance_tables(run)},
            {"are_few", run.ops.size() <= kMostOpenRows},
            {"strip_heading", coverage_strip_heading()}};
  view["has_files"] = !view["files"].empty();
  for (const std::string& text : unchecked_lines(run)) view["notes"].push_back(text);
  view["tables"].push_back(table_of(by_pair.at(0), std::span(by_pair).subspan(1)));
  if (const std::vector<Lines> rows = gap_rows(run); !rows.empty())
    view["tables"].push_back(table_of({"cases", "not compared in full", "why"}, rows));
  for (const auto add : {add_coverage_grid, add_coverage_over_time, add_half_errors})
    add(run, view["figures"]);
  for (const OpSummary& op : run.ops) {
    const Lines cells{op.op,
                      pair_text(op.pair),
                      with_commas(op.cases),
                      with_commas(op.compared),
                      gaps_text(op.endings),
                      totals.by_op.at(key_of(op)).findings_text()};
    view["operators"].push_back(
        {{"pair", pair_text(op.pair)},
         {"cells", cells},
         {"strip", coverage_strip(op.reach)},
         {"remark", op.reason.empty() ? "" : fmt::format("{}: {}", name(op.status), op.reason)}});
  }
  return view;
}

}  // namespace
}  // namespace conform::html

namespace conform {

std::string report_html(const RunResults& run, Severity fail_on) {
  kainjow::mustache::mustache page{std::string(embedded_text(report_assets(), "report.mustache"))};
  return page.render(html::template_data(html::page_view(run, fail_on)));
}

}  // namespace conform
