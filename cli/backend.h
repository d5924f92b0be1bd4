#pragma once

#include "cli/conform.h"
#include "cli/options.h"

namespace conform {

/// Adds them to the workbench, and makes them the defaults of the options. Throws InputError.
void add_backends(const std::vector<Backend>& backends, Options& options, Workbench& workbench);

}  // namespace conform
