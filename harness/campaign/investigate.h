#pragma once

#include "harness/run/examiner.h"

namespace conform {

struct Shrunk {
  Evidence evidence;
  std::vector<Call> passing;  ///< the last of the steps after which the sides agreed
};

/// The same kind and symptom on the smallest call found before `end`. With `keeps_sense`, tensors
/// that had matching sizes keep them.
Shrunk smallest_showing(Examiner& examiner, const Evidence& evidence, bool keeps_sense,
                        Deadline end);

}  // namespace conform
