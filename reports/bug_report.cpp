#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/case_file.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/repro/brief.h"
#include "reports/repro/report_script.h"
#include "reports/repro/script.h"

namespace conform {
namespace {

/// What is wrong, with the subject as {0} and the reference as {1}. {2} says who died.
std::string_view headline(Kind kind) {
  switch (kind) {
    case Kind::Size:
      return "{0} and {1} disagree on sizes";
    case Kind::DType:
      return "{0} and {1} disagree on a dtype";
    case Kind::Device:
      return "{0} and {1} disagree on a device";
    case Kind::Stride:
      return "{0} and {1} disagree on strides";
    case Kind::Alias:
      return "{0}, {1} and the schema do not agree on what shares storage";
    case Kind::Mutation:
      return "{0}, {1} and the schema do not agree on what is written";
    case Kind::Symbolic:
      return "the expressions of {0} disagree with {1} at other sizes";
    case Kind::Value:
      return "{0} and {1} disagree on a value";
    case Kind::RejectsValid:
      return "{0} raises where {1} returns";
    case Kind::Missing:
      return "{0} has no kernel where {1} returns";
    case Kind::Specializes:
      return "{0} pins a dynamic size, though {1} takes others";
    case Kind::Crash:
      return "{2}";
    case Kind::AcceptsInvalid:
      return "{0} returns where {1} raises";
    case Kind::Unimplemented:
      break;
  }
  return "{0} returns for a dtype that {1} has no kernel for";
}

/// The most characters that GitHub takes for an issue's body.
constexpr std::size_t kLargestIssue = 65'536;
constexpr std::size_t kMostDescriptionLines = 60;

std::string title(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  const bool is_reference = evidence.mismatch.place.culprit == Side::Reference;
  const std::string& function = finding.diagnosis ? finding.diagnosis->public_function : "";
  const std::string death =
      markdown_code_span(is_reference ? finding.pair.reference : finding.pair.subject) +
      (evidence.is_hang() ? " hangs" : " dies");
  return markdown_code_span(clipped(function.empty() ? finding.op() : function, 100)) + ": " +
         fmt::format(fmt::runtime(headline(finding.kind())),
                     markdown_code_span(finding.pair.subject),
                     markdown_code_span(finding.pair.reference), death);
}

std::string description(const Finding& finding) {
  Finding shown = with_ordinary_case(finding);
  // Each of these has a place of its own.
  shown.diagnosis.reset();
  shown.proof.reset();
  Lines lines = finding_lines(shown);
  if (lines.back().empty()) lines.pop_back();
  if (lines.size() > kMostDescriptionLines) lines.resize(kMostDescriptionLines);
  for (std::string& line : lines) line = clipped(line, 2 * kLineWidth);
  return markdown_code_block(block(lines), "text");
}

std::string backends_text(const Finding& finding) {
  if (!finding.proof) return "Back ends: not tried; `conform prove` tries them.\n";
  static const std::map<std::string, std::string> kSaid{{"agrees", "passes"},
                                                        {"differs", "gives another result"},
                                                        {"raises", "raises"},
                                                        {"dies", "dies"}};
  const Proof& proof = *finding.proof;
  std::string text = fmt::format("Impact on a compiled program: `{}`", name(proof.impact));
  if (proof.finding != finding.id())
    text +=
        fmt::format(", proved on {}, which has the same cause", markdown_code_span(proof.finding));
  text += ".\n\n";
  for (const auto& [backend, ending] : proof.endings) {
    const auto known = kSaid.find(ending);
    const std::string said = known != kSaid.end() ? known->second : "does not take such a program";
    text += fmt::format("- {}: {}\n", markdown_code_span(backend), said);
  }
  return text;
}

/// From the best to the shortest.
std::vector<std::string> ways_to_reproduce(const Finding& finding, const RunResults& run) {
  std::vector<std::string> ways;
  if (const std::string script = repro::report_script(finding, run); !script.empty())
    ways.push_back(markdown_code_block(script, "python"));
  if (has_repro(finding)) {
    const bool shows_another = has_ordinary_file(finding) && !repro::has_brief_script(finding);
    const std::string repro =
        repro_script(shows_another ? with_ordinary_case(finding) : finding, run);
    ways.push_back("This script exits 1 while the bug lives, and 0 once it is fixed.\n\n" +
                   markdown_code_block(repro, "python"));
  }
  const std::string replay = markdown_code_span(replay_command("conform", "case.json", run));
  ways.push_back(fmt::format("Save this as `case.json`, and run {}.\n\n{}", replay,
                             markdown_code_block(to_text(case_file_of(finding)), "json")));
  ways.push_back(
      fmt::format("The case is too large to show. Run {} on the attached file.\n", replay));
  return ways;
}

}  // namespace

std::string bug_report(const Finding& finding, const RunResults& run) {
  const std::string head = fmt::format(
      "# {}\n\n### 🐛 Describe the bug\n\n{} as `{}`: `{}`, of {} severity.\n\n", title(finding),
      kBugReportSignature, finding.id(), name(finding.kind()), name(finding.weight()));
  std::string tail = "\n" + description(finding) + "\n" + backends_text(finding);
  if (finding.origin() != nullptr)
    tail += fmt::format("\nLikely origin: {}\n",
                        markdown_code_span(clipped(origin_text(finding), 500)));
  if (Lines frames = traceback_lines(finding); !frames.empty()) {
    for (std::string& frame : frames) frame = clipped(frame, 3 * kLineWidth);
    frames.push_back(clipped(finding.evidence.subject.message, 5 * kLineWidth));
    tail += "\n### Error logs\n\n" + markdown_code_block(block(frames), "text");
  }
  Lines versions{versions_text(run.versions)};
  for (const std::string& line : run.environment) versions.push_back(clipped(line, 2 * kLineWidth));
  tail += "\n### Versions\n\n" + markdown_code_block(block(versions), "text");
  const std::vector<std::string> ways = ways_to_reproduce(finding, run);
  const auto fits = [&](const std::string& way) {
    return head.size() + way.size() + tail.size() <= kLargestIssue;
  };
  return head + *std::find_if(ways.begin(), ways.end() - 1, fits) + tail;
}

}  // namespace conform
