#pragma once

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

/// The outcome of a call that ran on the CPU, with the devices that its results would have had.
/// They follow the tensor that they are written to, else the `device` argument, else the inputs,
/// among which a 0-d CPU tensor yields in a pointwise operator. Inputs on several devices are
/// allowed by some operators and not by others, so there the outcome is Declined.
Outcome with_devices_by_rule(const Call& call, Outcome on_cpu);

}  // namespace conform
