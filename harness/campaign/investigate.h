#pragma once

#include "harness/run/examiner.h"

namespace conform {

/// The same kind and symptom on the smallest call found before `end`. With `keeps_sense`, tensors
/// that had matching sizes keep them.
Evidence smallest_showing(Examiner& examiner, const Evidence& evidence, bool keeps_sense,
                          Deadline end);

}  // namespace conform
