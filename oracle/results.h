#pragma once

#include "core/implementation.h"
#include "oracle/registry.h"

namespace conform::oracle {

/// What the harness is told of a call that returned these outputs.
Outcome describe(const Request& request, Arguments& arguments, const Outputs& outputs);

}  // namespace conform::oracle
