#pragma once

#include <chrono>
#include <memory>

#include "core/implementation.h"

namespace conform {

struct CallLimits {
  std::chrono::duration<double> time_limit{10};
  /// What a child may take beyond what it starts with.
  std::int64_t memory_bytes = std::int64_t{2} << 30;
};

/// The same implementation, run in a child process, so that a crash or a hang is a finding.
std::unique_ptr<Implementation> isolated(std::unique_ptr<Implementation> side,
                                         const CallLimits& limits);

}  // namespace conform
