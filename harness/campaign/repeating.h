#pragma once

#include "harness/run/examiner.h"

// What it takes to show a mismatch again. Each function restarts the sides.

namespace conform {

/// Whether fresh processes show it, after its earlier calls if it has any, on each of a few tries.
bool shows_every_time(Examiner& examiner, const Evidence& evidence);

/// The same mismatch, with the few of the calls before it in its process that it needs.
std::optional<Evidence> with_earlier_calls(Examiner& examiner, const Evidence& evidence);

/// What an earlier build does with its case, once chance has been ruled out as far as it can be.
std::optional<Since> settled_since(Examiner& examiner, const Evidence& evidence);

/// The same mismatch, with how often fresh processes show it.
Evidence as_intermittent(Examiner& examiner, Evidence evidence);

}  // namespace conform
