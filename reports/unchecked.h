#pragma once

#include "core/run_results.h"
#include "reports/layout.h"

// What a run has not checked, in the words of every report.

namespace conform {

/// "12 needs-data, 3 spared", or nothing.
std::string gaps_text(const Endings& endings);

/// A row for each reason for which cases have no verdict: its count, name and explanation.
std::vector<Lines> gap_rows(const RunResults& run);

/// A line each for the overloads that got no turn, met an error of ours, or were mostly not judged.
/// They close a report.
Lines unchecked_lines(const RunResults& run);

/// The first exception in conform's own worker, with its overload.
std::optional<std::string> worker_error(const RunResults& run);

}  // namespace conform
