#pragma once

#include "cli/options.h"

namespace conform {

/// Of a run that came to its end. Throws InputError if it can neither pass nor fail.
ExitStatus exit_status(const RunResults& run, Severity fail_on);

}  // namespace conform
