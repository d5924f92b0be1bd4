#pragma once

#include "harness/run/examiner.h"

namespace conform {

/// Finds the finding's ordinary case and its origin, and settles whether it is garbage. `seen` is
/// the least odd of its cases before shrinking, if they were kept.
void diagnose(Examiner& examiner, Finding& finding, const Evidence* seen);

}  // namespace conform
