#pragma once

#include "cli/options.h"

namespace conform {

/// Unless --out was given, moves it past the results that the command reads: from conform-out to
/// conform-out.2, from there to conform-out.3, and so on.
void keep_out_off_inputs(Options& options);

}  // namespace conform
