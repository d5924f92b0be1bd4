#pragma once

#include "core/finding.h"

namespace conform {

struct Verdict;

/// What a case says of a mismatch that was seen elsewhere: on another build, or on another day.
enum class Retrial {
  Shows,  ///< though an error may be worded otherwise
  Passes,
  Untold,  ///< it has no verdict, or fails in a way that would hide that one
};

Retrial retrial_of(const Verdict& verdict, const Mismatch& wanted);

}  // namespace conform
