#pragma once

#include "cli/setup.h"

// Work that another conform does for this one: beside it, or on a Dask cluster.

namespace conform {

/// The command, and the flags that decide which cases are drawn and how they are run.
std::vector<std::string> part_of(const std::string& command, const Options& options);
/// The command line of a part on this machine, less its operators. It prints a journal.
std::vector<std::string> local_part(const std::string& command, const Options& options);

/// Has `command` run on the tasks elsewhere, and records its results. What does not come back is
/// a note, and leaves the run incomplete.
void run_elsewhere(const std::string& command, const Options& options,
                   const std::vector<Task>& tasks, std::optional<Seconds> time, Session& session);

}  // namespace conform
