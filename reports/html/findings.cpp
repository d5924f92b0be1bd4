#include <algorithm>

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
  std::string html = element("p", message_of(finding), "message");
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
    if (const Lines frames = traceback_lines(finding); label == "origin" && !frames.empty())
      html += element("pre", block(frames));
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
  return fmt::format("<li>{} {} {}, {}{}{}{}{}</li>\n", finding.id(), element("b", finding.op()),
                     xml_escaped(pair_text(finding.pair)), counted(finding.count, "case"),
                     link("case.json"), link("bug.md"), has_repro(finding) ? link("repro.py") : "",
                     has_proof_script(finding) ? link("proof.py") : "");
}

std::string heading_html(const Cause& cause, std::size_t rank) {
  const Finding& shown = cause.shown();
  const std::string_view impact = shown.proof ? name(shown.proof->impact) : "";
  std::string html = element("span", std::to_string(rank), "rank");
  if (shown.proof) html += " " + element("span", impact, fmt::format("impact {}", impact));
  html += fmt::format(" {} {} {}", element("span", name(shown.kind()), name(shown.weight())),
                      element("b", first_few(cause.ops(), 1)),
                      xml_escaped(clipped(shown.evidence.mismatch.symptom, 60)));
  if (!shown.garbage.empty()) html += fmt::format(" <i>({})</i>", why_minor(shown));
  if (shown.origin() != nullptr)
    html += " " + element("code", shown.origin()->site.function, "origin");
  return html;
}

std::string cause_html(const Cause& cause, std::size_t rank, const RunResults& run, bool open,
                       bool has_files) {
  const Finding& shown = cause.shown();
  std::string members;
  for (const Finding* finding : cause.findings) members += member_html(*finding, has_files);
  const std::string proof =
      has_proof_script(shown) ? element("pre", shown.proof->script, "repro") : "";
  return fmt::format(
      "<details class=\"entry\" data-severity=\"{}\" data-kind=\"{}\" "
      "data-pair=\"{}\"{}><summary>{}</summary>\n{}{}{}<ul>{}</ul></details>\n",
      name(shown.weight()), name(shown.kind()), xml_escaped(join(cause.pairs(), "\n")),
      open ? " open" : "", heading_html(cause, rank), evidence_html(shown), proof,
      repro_html(shown, run), members);
}

std::string causes_html(std::string_view id, std::string_view title,
                        const std::vector<Cause>& causes, const RunResults& run) {
  if (causes.empty()) return "";
  const bool fails = id == "new";
  std::string body;
  const bool are_open = fails && causes.size() <= kMostOpenCauses;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    body += cause_html(causes[i], i + 1, run, are_open, id != "fixed" || !run.baseline.empty());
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
  std::string body =
      causes_html("new", run.fails_only_on_regressions ? "Regressions" : "New findings",
                  causes[Standing::Failing], run);
  if (run.changes) {
    body += causes_html("fixed", "Fixed",
                        fold_by_cause(run.changes->fixed, Severity::Low, Folding::AcrossOverloads),
                        run);
  }
  return body +
         causes_html("discovered", "Discovered, and not shown to be regressions",
                     causes[Standing::Discovered], run) +
         causes_html("open", "Still open", causes[Standing::Open], run) +
         causes_html("minor", "Minor findings", causes[Standing::Minor], run) +
         causes_html("known", "Known findings", causes[Standing::Known], run);
}

std::string findings_by_file(const RunResults& run) {
  std::map<std::string, std::vector<Cause>> by_file;
  for (Cause& cause : fold_by_cause(run.findings, Severity::Low, Folding::AcrossOverloads)) {
    const Finding& shown = cause.shown();
    if (shown.origin() != nullptr && shown.weight() > Severity::Low)
      by_file[shown.origin()->site.file].push_back(std::move(cause));
  }
  std::string body;
  for (auto& [file, causes] : by_file) {
    std::ranges::sort(causes, {}, [](const Cause& one) { return one.shown().origin()->site.line; });
    std::string rows = table_row("th", {"line", "function", "kind", "impact", "overloads", "id"});
    for (const Cause& cause : causes) {
      const Finding& shown = cause.shown();
      const Site& site = shown.origin()->site;
      rows += table_row("td",
                        {std::to_string(site.line), site.function, std::string(name(shown.kind())),
                         std::string(shown.proof ? name(shown.proof->impact) : ""),
                         first_few(cause.ops(), 2), shown.id()});
    }
    body += fmt::format(
        "<details class=\"entry\"><summary>{} {}</summary><table>{}</table></details>\n",
        element("code", file), counted(std::ssize(causes), "cause"), rows);
  }
  return body.empty() ? "" : section("files", "Serious findings by source file", body, true);
}

}  // namespace conform::html
