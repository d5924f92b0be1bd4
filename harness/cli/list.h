#pragma once

#include "harness/campaign/workbench.h"
#include "harness/cli/options.h"

namespace conform {

/// What `conform list` prints.
std::string list_operators(const Options& options, const Workbench& workbench);

}  // namespace conform
