#include "core/text.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/unchecked.h"

namespace conform {
namespace {

// GitHub drops a job's summary whole if it is above 1 MiB.
constexpr std::size_t kMostShownInFull = 20;
constexpr std::size_t kMostListed = 50;

std::string cause_title(const Cause& cause) {
  const Finding& shown = cause.shown();
  return fmt::format("{} {} in {}, {} (`{}`)", name(shown.weight()), name(shown.kind()),
                     markdown_code_span(first_few(cause.ops(), 2)),
                     markdown_code_span(pair_text(shown.pair)), shown.id());
}

std::string cause_list(std::string_view title, const std::vector<Cause>& causes,
                       std::size_t in_full) {
  if (causes.empty()) return "";
  std::string text = fmt::format("\n### {}: {}\n\n", title, counted(std::ssize(causes), "cause"));
  for (std::size_t i = 0; i < std::min(causes.size(), kMostListed); ++i) {
    const Finding& shown = causes[i].shown();
    if (i < in_full) {
      text += fmt::format("#### {}\n\n{}\n", cause_title(causes[i]),
                          markdown_code_block(block(finding_lines(shown)), "text"));
    } else {
      text += fmt::format("- {}: {}\n", cause_title(causes[i]),
                          markdown_code_span(clipped(message_of(shown), 160)));
    }
  }
  if (causes.size() <= kMostListed) return text;
  return text + fmt::format("- and {} more, in `report.html`\n", causes.size() - kMostListed);
}

}  // namespace

std::string summary_markdown(const RunResults& run, Severity fail_on) {
  std::string text = fmt::format(
      "{}\n## conform: {}\n\n{}; seed {}; {:.0f} s\n\n", kMarkdownSignature, verdict(run, fail_on),
      markdown_code_span(versions_text(run.versions)), run.seed, run.seconds);
  std::map<Standing, std::vector<Cause>> causes;
  for (Cause& cause : fold_by_cause(run.findings, fail_on, Folding::AcrossOverloads)) {
    causes[cause.standing].push_back(std::move(cause));
  }
  if (const std::span<const Cause> failing = causes[Standing::Failing]; !failing.empty()) {
    const auto top = failing.first(std::min(failing.size(), kMostShownInFull));
    text += "What to fix first:\n\n" +
            markdown_code_block(block(in_columns(ranking_table(top))), "text") + "\n";
  }
  if (run.changes) text += markdown_code_span(changes_text(run)) + "\n\n";
  text += markdown_code_block(block(in_columns(RunTotals(run, fail_on).table_by_pair())), "text");
  if (const auto rows = gap_rows(run); !rows.empty())
    text +=
        "\nCases not compared in full:\n\n" + markdown_code_block(block(in_columns(rows)), "text");
  for (const std::string& line : unchecked_lines(run))
    text += fmt::format("- {}\n", markdown_code_span(line));
  for (std::size_t i = 0; i < std::min(run.notes.size(), kMostListed); ++i) {
    text += fmt::format("- {}\n", markdown_code_span(run.notes[i]));
  }
  text += cause_list(run.fails_only_on_regressions ? "Regressions" : "New",
                     causes[Standing::Failing], kMostShownInFull);
  if (run.changes) {
    text += cause_list(
        "Fixed", fold_by_cause(run.changes->fixed, Severity::Low, Folding::AcrossOverloads), 0);
  }
  return text + cause_list("Discovered", causes[Standing::Discovered], 0) +
         cause_list("Still open", causes[Standing::Open], 0) +
         cause_list("Minor", causes[Standing::Minor], 0);
}

}  // namespace conform
