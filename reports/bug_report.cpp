#include <fmt/core.h>

#include "core/case_file.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"

namespace conform {
namespace {

/// What is wrong, with the subject as {0} and the reference as {1}.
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
      return "a crash or a hang in a check of {0} against {1}";
    case Kind::AcceptsInvalid:
      return "{0} returns where {1} raises";
    case Kind::Unimplemented:
      break;
  }
  return "{0} returns for a dtype that {1} has no kernel for";
}

std::string title(const Finding& finding) {
  return markdown_code_span(finding.op()) + ": " +
         fmt::format(fmt::runtime(headline(finding.kind())),
                     markdown_code_span(finding.pair.subject),
                     markdown_code_span(finding.pair.reference));
}

}  // namespace

std::string bug_report(const Finding& finding, const RunResults& run, std::string_view repro) {
  Lines description = finding_lines(finding);
  if (description.back().empty()) description.pop_back();
  std::string text =
      fmt::format("# {}\n\n{} as `{}`: `{}`, of {} severity. Versions: {}.\n\n{}", title(finding),
                  kBugReportSignature, finding.id(), name(finding.kind()),
                  name(severity(finding.kind())), markdown_code_span(versions_text(run.versions)),
                  markdown_code_block(block(description), "text"));
  text += "\n## To reproduce\n\n";
  if (!repro.empty()) {
    return text + "This script exits 1 while the bug lives, and 0 once it is fixed.\n\n" +
           markdown_code_block(repro, "python");
  }
  return text + fmt::format("Save this as `case.json`, and run {}.\n\n{}",
                            markdown_code_span(replay_command("conform", "case.json", run)),
                            markdown_code_block(to_text(case_file_of(finding)), "json"));
}

}  // namespace conform
