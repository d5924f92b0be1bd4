#pragma once

#include "harness/campaign/workbench.h"

namespace conform {

enum ExitStatus : int { kClean = 0, kFound = 1, kCouldNotRun = 2, kInterrupted = 130 };

/// The whole program, on the implementations of `workbench` and those of PyTorch.
int run_program(int argc, const char* const* argv, Workbench& workbench);

}  // namespace conform
