#pragma once

#include <string>

#include "core/json.h"
#include "core/run_results.h"

// What the parts of reports/assets/report.mustache show. The template escapes all but drawings.

namespace conform::html {

/// One for each standing that has findings, and one for what is fixed.
Json sections_of_findings(const RunResults& run, Severity fail_on);
Json findings_by_file(const RunResults& run);
/// For each pair: how each overload fared with each dtype.
Json conformance_tables(const RunResults& run);

// These add a figure, if they have something to show.

/// How many overloads were compared with each dtype and layout.
void add_coverage_grid(const RunResults& run, Json& figures);
void add_coverage_over_time(const RunResults& run, Json& figures);
void add_half_errors(const RunResults& run, Json& figures);

/// The grid for one overload, small enough for a row of a table.
std::string coverage_strip(const Reach& reach);
/// Names the columns of the strips below it.
std::string coverage_strip_heading();

}  // namespace conform::html
