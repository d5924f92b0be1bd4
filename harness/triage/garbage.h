#pragma once

#include <string>

#include "core/finding.h"

namespace conform {

/// Which argument makes no sense whatever the operator, if one does.
std::string absurd_argument(const Call& call);

/// Why no real program would make the call of this evidence, or nothing if one might.
/// `only_when_tampered`: it showed on no call whose arguments were drawn to suit each other.
std::string garbage_reason(const Evidence& evidence, bool only_when_tampered);

}  // namespace conform
