#pragma once

#include "cli/setup.h"

// Work that another conform does for this one: beside it, or on a Dask cluster.

namespace conform {

/// The flags that decide which cases are drawn, and how they are run.
std::vector<std::string> flags_for_a_part(const Options& options);

/// Has `command` run on the tasks elsewhere, and records its results. What does not come back is
/// a note, and leaves the run incomplete.
void run_elsewhere(const std::string& command, const Options& options,
                   const std::vector<Task>& tasks, std::optional<Seconds> time, Session& session);

}  // namespace conform
