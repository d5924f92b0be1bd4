#pragma once

#include <filesystem>

#include "core/run_results.h"

namespace conform {

/// Creates the folder before a run starts. Throws InputError if it cannot be written, or if results
/// would replace a file there that conform did not write.
void prepare_results_folder(const std::filesystem::path& folder);

/// Writes the files of docs/results.md, and removes the findings of earlier runs unless this one
/// read its cases from files, which may be theirs. Throws InputError.
void write_results(const RunResults& run, const std::filesystem::path& folder, Severity fail_on);

}  // namespace conform
