#pragma once

#include "cli/options.h"
#include "harness/campaign/workbench.h"

// Each command returns the exit status, or throws InputError.

namespace conform {

int run_check(const Options& options, Workbench& workbench);
int run_fuzz(const Options& options, Workbench& workbench);
int run_nightly(Options options, Workbench& workbench);
int run_stored_cases(const Options& options, Workbench& workbench);
int run_prove(const Options& options, Workbench& workbench);
int run_tolerance(const Options& options, Workbench& workbench);
int run_list(const Options& options, Workbench& workbench);
int run_export(const Options& options, Workbench& workbench);
int run_report(const Options& options);
int run_accept(const Options& options);
int run_upgrade(Options options, Workbench& workbench);
int run_pack(const Options& options, Workbench& workbench);
int run_record(const Options& options);

}  // namespace conform
