#include <algorithm>

#include "core/case_file.h"
#include "core/text.h"
#include "reports/call_text.h"
#include "reports/digest.h"
#include "reports/finding_text.h"
#include "reports/html/parts.h"
#include "reports/outcome_table.h"
#include "reports/repro/script.h"

namespace conform::html {
namespace {

/// A short report opens its sections and its failing causes, and a long one leaves that to a click.
constexpr std::size_t kMostOpenCauses = 10;
constexpr std::size_t kMostCausesInOpenSection = 100;

Json evidence_view(const Finding& finding, const RunResults& run) {
  const Evidence& evidence = finding.evidence;
  const bool is_script = has_repro(finding);
  Json view{{"message", message_of(finding)},
            {"call", block(call_lines(evidence.call, kLineWidth))},
            {"subject", subject_label(finding)},
            {"reference", finding.pair.reference},
            {"repro_name", is_script ? "repro.py" : "case.json"},
            {"repro", is_script ? repro_script(finding, run) : to_text(case_file_of(finding))}};
  if (evidence.resized) view["resized"] = block(call_lines(*evidence.resized, kLineWidth));
  for (const OutcomeRow& row : outcome_table(evidence))
    view["outcomes"].push_back(
        {{"marked", row.marked}, {"cells", Lines{row.label, row.subject, row.reference}}});
  for (const auto& [label, text] : remarks_on(finding))
    view["remarks"].push_back(
        {{"label", label},
         {"text", text},
         {"frames", label == "origin" ? block(traceback_lines(finding)) : ""}});
  if (has_proof_script(finding)) view["proof"] = finding.proof->script;
  return view;
}

Json member_view(const Finding& finding, bool has_files) {
  Lines links{"case.json", "bug.md"};
  if (has_repro(finding)) links.emplace_back("repro.py");
  if (has_proof_script(finding)) links.emplace_back("proof.py");
  return {{"id", finding.id()},
          {"op", finding.op()},
          {"pair", pair_text(finding.pair)},
          {"count", counted(finding.count, "case")},
          {"folder", folder_of(finding).string()},
          {"links", has_files ? links : Lines{}}};
}

Json cause_view(const Cause& cause, const RunResults& run, bool has_files) {
  const Finding& shown = cause.shown();
  Json view = evidence_view(shown, run);
  view.update({{"severity", name(shown.weight())},
               {"kind", name(shown.kind())},
               {"pairs", join(cause.pairs(), "\n")},
               {"ops", first_few(cause.ops(), 1)},
               {"symptom", clipped(shown.evidence.mismatch.symptom, 60)}});
  if (shown.proof) view["impact"] = name(shown.proof->impact);
  if (!shown.garbage.empty()) view["why_minor"] = why_minor(shown);
  if (shown.origin() != nullptr) view["function"] = shown.origin()->site.function;
  for (const Finding* finding : cause.findings)
    view["members"].push_back(member_view(*finding, has_files));
  return view;
}

}  // namespace

Json sections_of_findings(const RunResults& run, Severity fail_on) {
  Json sections;
  const auto add = [&](std::string_view id, std::string_view title,
                       const std::vector<Cause>& causes) {
    if (causes.empty()) return;
    const bool fails = id == "new";
    Json views;
    for (const Cause& cause : causes) {
      views.push_back(cause_view(cause, run, id != "fixed" || !run.baseline.empty()));
      views.back().update({{"rank", std::to_string(views.size())},
                           {"open", fails && causes.size() <= kMostOpenCauses}});
    }
    sections.push_back(
        {{"id", id},
         {"title", fmt::format("{}: {}", title, counted(std::ssize(causes), "cause"))},
         {"open", fails || causes.size() <= kMostCausesInOpenSection},
         {"causes", std::move(views)}});
  };
  std::map<Standing, std::vector<Cause>> causes;
  for (Cause& cause : fold_by_cause(run.findings, fail_on, Folding::AcrossOverloads))
    causes[cause.standing].push_back(std::move(cause));
  add("new", run.fails_only_on_regressions ? "Regressions" : "New findings",
      causes[Standing::Failing]);
  if (run.changes)
    add("fixed", "Fixed",
        fold_by_cause(run.changes->fixed, Severity::Low, Folding::AcrossOverloads));
  add("discovered", "Discovered, and not shown to be regressions", causes[Standing::Discovered]);
  add("open", "Still open", causes[Standing::Open]);
  add("minor", "Minor findings", causes[Standing::Minor]);
  add("known", "Known findings", causes[Standing::Known]);
  return sections;
}

Json findings_by_file(const RunResults& run) {
  std::map<std::string, std::vector<Cause>> by_file;
  for (Cause& cause : fold_by_cause(run.findings, Severity::Low, Folding::AcrossOverloads)) {
    const Finding& shown = cause.shown();
    if (shown.origin() != nullptr && shown.weight() > Severity::Low)
      by_file[shown.origin()->site.file].push_back(std::move(cause));
  }
  Json files;
  for (auto& [file, causes] : by_file) {
    std::ranges::sort(causes, {}, [](const Cause& one) { return one.shown().origin()->site.line; });
    files.push_back({{"file", file}, {"count", counted(std::ssize(causes), "cause")}});
    for (const Cause& cause : causes) {
      const Finding& shown = cause.shown();
      const Site& site = shown.origin()->site;
      const Lines cells{std::to_string(site.line),
                        site.function,
                        std::string(name(shown.kind())),
                        std::string(shown.proof ? name(shown.proof->impact) : ""),
                        first_few(cause.ops(), 2),
                        shown.id()};
      files.back()["rows"].push_back({{"cells", cells}});
    }
  }
  return files;
}

}  // namespace conform::html
