#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/roundings.h"
#include "core/run_results.h"
#include "reports/layout.h"

namespace conform {

/// Starts the lines of `finding_lines` that show the difference.
inline constexpr std::string_view kDifferenceMark = "> ";

/// "torch-fake vs torch-cpu"
std::string pair_text(const Pair& pair);
/// "conform 0.1.0, torch 2.14.1"
std::string versions_text(const Versions& versions);

/// "meta_cat (torch/_meta_registrations.py:120)"
std::string site_text(const Site& site);
/// With the stage and the inner call, where there are such.
std::string origin_text(const Finding& finding);
/// As Python prints one, less the source. Empty unless the finding is about an error.
Lines traceback_lines(const Finding& finding);
/// The mismatch's, with the name of the side that died.
std::string message_of(const Finding& finding);
std::string triage_text(const Triage& triage);

/// In a word or two, for a finding that has a `garbage`.
inline std::string_view why_minor(const Finding& finding) {
  if (finding.garbage == kScalarsRounding || finding.garbage == kStepsInHalfPrecision)
    return "rounding";
  return finding.evidence.moved || finding.kind() == Kind::Missing ? "assumed" : "garbage input";
}

inline bool has_ordinary_file(const Finding& finding) {
  return &finding.ordinary() != &finding.evidence;
}
inline bool has_proof_script(const Finding& finding) {
  return finding.proof && !finding.proof->script.empty();
}
Finding with_ordinary_case(Finding finding);

/// What a reader should know besides the outcomes, as labels and text: that the input is garbage,
/// what the case needs, what the known list says.
std::vector<std::pair<std::string, std::string>> remarks_on(const Finding& finding);

/// Printable lines: the message, the minimal call, both outcomes side by side, and the remarks.
Lines finding_lines(const Finding& finding);

/// "findings/ID", within the results folder.
std::filesystem::path folder_of(const Finding& finding);
/// The shell command that runs a case file as the run did. `program` is taken as it is.
std::string replay_command(std::string_view program, const std::filesystem::path& case_file,
                           const RunResults& run);

}  // namespace conform
