#include <fmt/core.h>

#include "core/text.h"
#include "reports/assets.h"
#include "reports/call_text.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/outcome_table.h"
#include "reports/repro/script.h"

namespace conform {
namespace {

/// A short report opens its sections and its failing causes, and a long one leaves that to a click.
constexpr std::size_t kMostOpenCauses = 10;
constexpr std::size_t kMostOpenRows = 100;

std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     style.empty() ? "" : fmt::format(" class=\"{}\"", style), xml_escaped(text));
}

std::string table_row(std::string_view tag, const Lines& cells, std::string_view style = "") {
  std::string row = style.empty() ? "<tr>" : fmt::format("<tr class=\"{}\">", style);
  for (const std::string& cell : cells) row += element(tag, cell);
  return row + "</tr>\n";
}

std::string details(const std::string& summary, const std::string& body, bool open,
                    std::string_view style) {
  return fmt::format("<details class=\"{}\"{}><summary>{}</summary>\n{}</details>\n", style,
                     open ? " open" : "", summary, body);
}

std::string totals_html(const RunTotals& totals) {
  std::string html;
  for (const Lines& row : totals.table_by_pair())
    html += table_row(html.empty() ? "th" : "td", row);
  return "<table>" + html + "</table>\n";
}

std::string evidence_html(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  std::string html = element("p", evidence.mismatch.message, "message");
  html += element("pre", block(call_lines(evidence.call, kLineWidth)));
  if (evidence.resized) {
    html +=
        "<p>At other sizes:</p>" + element("pre", block(call_lines(*evidence.resized, kLineWidth)));
  }
  html += "<table class=\"outcomes\">" +
          table_row("th", {"", subject_label(finding), finding.pair.reference});
  for (const OutcomeRow& row : outcome_table(evidence)) {
    html += table_row("td", {row.label, row.subject, row.reference}, row.marked ? "marked" : "");
  }
  html += "</table>";
  for (const auto& [label, text] : remarks_on(finding)) {
    html += fmt::format("<p>{} {}</p>", element("b", label + ":"), xml_escaped(text));
  }
  return html;
}

std::string member_html(const Finding& finding) {
  const auto link = [&](std::string_view file) {
    return fmt::format(R"( <a href="{0}/{1}">{1}</a>)", folder_of(finding).string(), file);
  };
  return fmt::format("<li>{} {} {}, {}:{}{}{}</li>\n", element("code", finding.id()),
                     element("b", finding.op()), xml_escaped(pair_text(finding.pair)),
                     counted(finding.count, "case"), link("case.json"), link("bug.md"),
                     has_repro(finding) ? link("repro.py") : "");
}

std::string cause_html(const Cause& cause, bool open) {
  const Finding& shown = cause.shown();
  const std::string summary = fmt::format(
      "{} {} {}{}", element("span", name(shown.kind()), name(severity(shown.kind()))),
      element("b", first_few(cause.ops(), 1)), xml_escaped(shown.evidence.mismatch.symptom),
      shown.garbage.empty() ? "" : " <i>(garbage input)</i>");
  std::string members;
  for (const Finding* finding : cause.findings) members += member_html(*finding);
  return details(summary, evidence_html(shown) + "<ul>" + members + "</ul>", open, "entry");
}

std::string findings_html(const std::vector<Cause>& causes, Standing standing,
                          std::string_view title) {
  std::vector<const Cause*> chosen;
  for (const Cause& cause : causes) {
    if (cause.standing == standing) chosen.push_back(&cause);
  }
  if (chosen.empty()) return "";
  const bool failing = standing == Standing::Failing;
  std::string html;
  for (const Cause* cause : chosen) {
    html += cause_html(*cause, failing && chosen.size() <= kMostOpenCauses);
  }
  return details(fmt::format("{}: {}", title, counted(std::ssize(chosen), "cause")), html,
                 failing || chosen.size() <= kMostOpenRows, "section");
}

std::string operators_html(const RunResults& run, const RunTotals& totals) {
  std::string html = table_row(
      "th", {"overload", "pair", "status", "cases", "valid", "compared", "findings", "reason"});
  for (const OpSummary& op : run.ops) {
    html += table_row("td",
                      {op.op, pair_text(op.pair), std::string(name(op.status)),
                       with_commas(op.cases), with_commas(op.valid), with_commas(op.compared),
                       totals.by_op.at({op.op, op.pair}).findings_text(), op.reason},
                      "entry");
  }
  return details("Operators", "<table>" + html + "</table>\n", run.ops.size() <= kMostOpenRows,
                 "section");
}

std::string body_html(const RunResults& run, Severity fail_on) {
  const RunTotals totals(run, fail_on);
  const std::vector<Cause> causes = fold_by_cause(run.findings, fail_on, Folding::AcrossOverloads);
  std::string html = element("h1", verdict(run, fail_on));
  html +=
      element("p", fmt::format("{}; seed {}; {:.1f} s", versions_text(run), run.seed, run.seconds));
  for (const std::string& note : run.notes) html += element("p", note, "note");
  return html + totals_html(totals) +
         R"(<input id="filter" type="search" placeholder="Filter by operator, kind, id or text">)" +
         findings_html(causes, Standing::Failing, "New findings") +
         findings_html(causes, Standing::Minor, "Minor findings") +
         findings_html(causes, Standing::Known, "Known findings") + operators_html(run, totals);
}

}  // namespace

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
                     body_html(run, fail_on), embedded_text(report_assets(), "report.js"));
}

}  // namespace conform
