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

/// A wrong size or dtype comes back as another error in each call that gets the result. This is
/// the mismatch of the call at fault, if one shows it alone and the program is right without it.
std::optional<Evidence> cause_upstream(Examiner& examiner, const Evidence& of_program);

}  // namespace conform
