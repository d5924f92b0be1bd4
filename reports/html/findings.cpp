#include "core/case_file.h"
#include "core/text.h"
#include "reports/call_text.h"
#include "reports/digest.h"
#include "reports/finding_text.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"
#include "reports/outcome_table.h"
#include "reports/repro/script.h"

namespace conform::html {
namespace {

/// A short report opens its sections and its failing causes, and a long one leaves that to a click.
constexpr std::size_t kMostOpenCauses = 10;
constexpr std::size_t kMostCausesInOpenSection = 100;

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

std::string repro_html(const Finding& finding, const RunResults& run) {
  const bool is_script = has_repro(finding);
  return fmt::format(
      R"(<div class="repro"><button class="copy">Copy {0}</button><details><summary>Show {0}</summary>{1}</details></div>)",
      is_script ? "repro.py" : "case.json",
      element("pre", is_script ? repro_script(finding, run) : to_text(case_file_of(finding))));
}

std::string member_html(const Finding& finding, bool has_files) {
  const auto link = [&](std::string_view file) {
    return has_files
               ? fmt::format(R"( <a href="{0}/{1}">{1}</a>)", folder_of(finding).string(), file)
               : "";
  };
  return fmt::format("<li>{} {} {}, {}{}{}{}</li>\n", finding.id(), element("b", finding.op()),
                     xml_escaped(pair_text(finding.pair)), counted(finding.count, "case"),
                     link("case.json"), link("bug.md"), has_repro(finding) ? link("repro.py") : "");
}

std::string cause_html(const Cause& cause, const RunResults& run, bool open, bool has_files) {
  const Finding& shown = cause.shown();
  const std::string_view level = name(severity(shown.kind()));
  std::string members;
  for (const Finding* finding : cause.findings) members += member_html(*finding, has_files);
  return fmt::format(
      "<details class=\"entry\" data-severity=\"{}\" data-kind=\"{}\" "
      "data-pair=\"{}\"{}><summary>{} {} {}{}</summary>\n{}{}<ul>{}</ul></details>\n",
      level, name(shown.kind()), xml_escaped(join(cause.pairs(), "\n")), open ? " open" : "",
      element("span", name(shown.kind()), level), element("b", first_few(cause.ops(), 1)),
      xml_escaped(shown.evidence.mismatch.symptom),
      shown.garbage.empty() ? "" : " <i>(garbage input)</i>", evidence_html(shown),
      repro_html(shown, run), members);
}

std::string causes_html(std::string_view id, std::string_view title,
                        const std::vector<Cause>& causes, const RunResults& run) {
  if (causes.empty()) return "";
  const bool fails = id == "new";
  std::string body;
  for (const Cause& cause : causes) {
    body += cause_html(cause, run, fails && causes.size() <= kMostOpenCauses, id != "fixed");
  }
  return section(id, fmt::format("{}: {}", title, counted(std::ssize(causes), "cause")), body,
                 fails || causes.size() <= kMostCausesInOpenSection);
}

}  // namespace

std::string findings(const RunResults& run, Severity fail_on) {
  std::map<Standing, std::vector<Cause>> causes;
  for (Cause& cause : fold_by_cause(run.findings, fail_on, Folding::AcrossOverloads)) {
    causes[cause.standing].push_back(std::move(cause));
  }
  std::string body = causes_html("new", "New findings", causes[Standing::Failing], run);
  if (run.changes) {
    body += causes_html("fixed", "Fixed",
                        fold_by_cause(run.changes->fixed, Severity::Low, Folding::AcrossOverloads),
                        run);
  }
  return body + causes_html("open", "Still open", causes[Standing::Open], run) +
         causes_html("minor", "Minor findings", causes[Standing::Minor], run) +
         causes_html("known", "Known findings", causes[Standing::Known], run);
}

}  // namespace conform::html
