#pragma once

#include <filesystem>

#include "harness/tolerance/measure.h"
#include "reports/results_folder.h"

namespace conform {

/// Where a measurement's worst input goes, within the results folder.
std::filesystem::path worst_case_path(const Measurement& measurement);

/// For the terminal. `replay` is the command that runs its worst input.
std::string measurement_text(const Measurement& measurement, const std::string& replay);

/// Throws InputError if the folder has a tolerance.json that conform did not write.
void require_replaceable_measurements(const std::filesystem::path& folder);
/// tolerance.json, and the worst inputs as case files.
void write_measurements(const std::vector<Measurement>& measurements,
                        const std::filesystem::path& folder, WrittenFiles& files);

}  // namespace conform
