#pragma once

#include <string>

#include "harness/run/interrupt.h"

namespace conform {

/// "90s", "10m", "8h", "1h30m"; a bare number is seconds. Throws InputError.
Seconds parse_duration(const std::string& text);

}  // namespace conform
