#pragma once

#include <string>

#include "core/run_results.h"

// The parts of report.html, each as markup. One with nothing to show is empty.

namespace conform::html {

/// A section for each standing, and one for what is fixed.
std::string findings(const RunResults& run, Severity fail_on);
std::string findings_by_file(const RunResults& run);

/// How many overloads were compared with each dtype and layout.
std::string coverage_grid(const RunResults& run);
/// The same grid for one overload, small enough for a row of a table.
std::string coverage_strip(const Reach& reach);
/// Names the columns of the strips below it.
std::string coverage_strip_heading();
std::string coverage_over_time(const RunResults& run);
std::string half_errors(const RunResults& run);

}  // namespace conform::html
