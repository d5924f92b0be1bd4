#pragma once

#include <chrono>
#include <memory>

#include "core/implementation.h"

namespace conform {

/// The same implementation, run in a child process, so that a crash or a hang is a finding.
std::unique_ptr<Implementation> isolated(std::unique_ptr<Implementation> side,
                                         std::chrono::duration<double> time_limit);

}  // namespace conform
