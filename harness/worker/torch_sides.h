#pragma once

#include <memory>
#include <vector>

#include "core/implementation.h"
#include "harness/worker/supervisor.h"

namespace conform {

/// The implementations that the Python worker runs.
std::vector<std::string> torch_side_names();

bool is_torch_side(std::string_view name);

/// Each runs in a child process of its own, so that one side's overrun cannot fell the other.
std::unique_ptr<Implementation> make_torch_side(std::string_view name, Supervisor& supervisor);

}  // namespace conform
