#pragma once

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

/// The subject's outcome, with the reference's index wherever its own points at an equal element.
/// Gradients follow the indices, so if any has changed, they lose their values.
Outcome with_ties_as_in(const Outcome& reference, const Call& call, Outcome subject);

}  // namespace conform
