#pragma once

#include <memory>

#include "core/implementation.h"
#include "harness/worker/supervisor.h"

namespace conform {

/// A subject that the supervisor has announced, under that name. Each runs in a child process of
/// its own, so that one side's overrun cannot fell the other.
std::unique_ptr<Implementation> make_python_side(std::string name, const PythonSubject& subject,
                                                 Supervisor& supervisor);

}  // namespace conform
