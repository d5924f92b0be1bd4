#include <fmt/core.h>

#include "core/case_file.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"

namespace conform {

std::string bug_report(const Finding& finding, const RunResults& run, std::string_view repro) {
  Lines description = finding_lines(finding);
  if (description.back().empty()) description.pop_back();
  std::string text = fmt::format(
      "# {}: {} of {} against {}\n\n{} as finding `{}`, of {} severity. Versions: {}.\n\n{}",
      markdown_code_span(finding.op()), markdown_code_span(name(finding.kind())),
      markdown_code_span(finding.pair.subject), markdown_code_span(finding.pair.reference),
      kBugReportSignature, finding.id(), name(severity(finding.kind())),
      markdown_code_span(versions_text(run)), markdown_code_block(block(description), "text"));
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
