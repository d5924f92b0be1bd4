#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/run_results.h"
#include "reports/layout.h"

namespace conform {

/// Starts the lines of `finding_lines` that show the difference.
inline constexpr std::string_view kDifferenceMark = "> ";

/// "torch-fake vs torch-cpu"
std::string pair_text(const Pair& pair);
/// "conform 0.1.0, torch 2.14.1"
std::string versions_text(const Versions& versions);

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
