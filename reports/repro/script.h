#pragma once

#include <string>

#include "core/run_results.h"

namespace conform {

/// Whether PyTorch is one of its sides.
bool has_repro(const Finding& finding);

/// A Python script that needs only PyTorch and the run's imports. It prints both outcomes, and
/// exits 1 while they differ as they did, 0 once they do not, and 2 if it cannot tell.
std::string repro_script(const Finding& finding, const RunResults& run);

}  // namespace conform
