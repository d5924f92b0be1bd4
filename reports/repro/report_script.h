#pragma once

#include <string>

#include "core/run_results.h"

namespace conform::repro {

/// Shows a finding in at most 30 lines, for a bug report: its own proof if it has one. Empty if no
/// such script can.
std::string report_script(const Finding& finding, const RunResults& run);

}  // namespace conform::repro
