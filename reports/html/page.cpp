#include "reports/assets.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/finding_text.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"
#include "reports/unchecked.h"

namespace conform::html {
namespace {

constexpr std::size_t kMostOpenRows = 100;

std::string table_html(const std::vector<Lines>& table) {
  std::string rows;
  for (const Lines& row : table) rows += table_row(rows.empty() ? "th" : "td", row);
  return "<table>" + rows + "</table>\n";
}

std::string chooser(std::string_view key, const std::set<std::string>& choices) {
  std::string options;
  for (const std::string& choice : choices) options += element("option", choice);
  return fmt::format(
      R"(<select data-key="{0}" aria-label="{0}"><option value="">any {0}</option>{1}</select>)",
      key, options);
}

std::string filters_html(const RunResults& run) {
  std::set<std::string> severities;
  std::set<std::string> kinds;
  std::set<std::string> pairs;
  for (const OpSummary& op : run.ops) pairs.insert(pair_text(op.pair));
  for (const Finding& finding : run.findings) {
    severities.emplace(name(finding.weight()));
    kinds.emplace(name(finding.kind()));
  }
  return fmt::format(
      R"(<div id="filters" role="search"><input id="search" type="search" aria-label="search" )"
      R"(placeholder="Search operators, ids and messages">{}{}{}</div>)"
      R"(<p class="hint"><kbd>/</kbd> search, <kbd>j</kbd> <kbd>k</kbd> next and previous, )"
      R"(<kbd>Enter</kbd> open, <kbd>c</kbd> copy the repro <span id="said" role="status"></span></p>)",
      chooser("severity", severities), chooser("kind", kinds), chooser("pair", pairs));
}

std::string operators_html(const RunResults& run, const RunTotals& totals) {
  std::string rows =
      fmt::format("<tr>{}<th>{}</th></tr>\n",
                  cells("th", {"overload", "pair", "cases", "compared", "no verdict", "findings"}),
                  coverage_strip_heading());
  for (const OpSummary& op : run.ops) {
    const std::string remark =
        op.reason.empty()
            ? ""
            : element("div", fmt::format("{}: {}", name(op.status), op.reason), "hint");
    rows += fmt::format(
        "<tr class=\"entry\" data-pair=\"{}\">{}<td>{}{}</td></tr>\n",
        xml_escaped(pair_text(op.pair)),
        cells("td", {op.op, pair_text(op.pair), with_commas(op.cases), with_commas(op.compared),
                     gaps_text(op.endings), totals.by_op.at(key_of(op)).findings_text()}),
        coverage_strip(op.reach), remark);
  }
  return section("operators", "Operators", "<table>" + rows + "</table>\n",
                 run.ops.size() <= kMostOpenRows);
}

std::string body_html(const RunResults& run, Severity fail_on) {
  const RunTotals totals(run, fail_on);
  const std::string line = verdict(run, fail_on);
  std::string body = element("h1", line, line.starts_with("PASSED") ? "passed" : "failed");
  body += element(
      "p", fmt::format("{}; seed {}; {:.1f} s", versions_text(run.versions), run.seed, run.seconds),
      "hint");
  if (run.changes) body += element("p", changes_text(run));
  body += filters_html(run) + findings(run, fail_on) + findings_by_file(run);
  for (const std::string& note : run.notes) body += element("p", note, "note");
  for (const std::string& text : unchecked_lines(run)) body += element("p", text, "note");
  body += table_html(totals.table_by_pair());
  if (std::vector<Lines> rows = gap_rows(run); !rows.empty()) {
    rows.insert(rows.begin(), {"cases", "not compared in full", "why"});
    body += table_html(rows);
  }
  return body + "<div class=\"figures\">" + coverage_grid(run) + coverage_over_time(run) +
         half_errors(run) + "</div>" + operators_html(run, totals);
}

}  // namespace
}  // namespace conform::html

namespace conform {

std::string report_html(const RunResults& run, Severity fail_on) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
{}
<meta name="viewport" content="width=device-width">
<title>conform report</title>
<style>
{}</style>
</head>
<body>
{}<script>
{}</script>
</body>
</html>
)",
                     kHtmlSignature, embedded_text(report_assets(), "report.css"),
                     html::body_html(run, fail_on), embedded_text(report_assets(), "report.js"));
}

}  // namespace conform
