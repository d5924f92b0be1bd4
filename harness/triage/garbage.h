#pragma once

#include <string>

#include "core/finding.h"

namespace conform {

/// Which argument makes no sense whatever the operator, if one does.
std::string absurd_argument(const Call& call);

/// Why no real program would make the call of this evidence, or nothing if one might.
/// `only_when_tampered`: it showed on no call whose arguments were drawn to suit each other.
std::string garbage_reason(const Evidence& evidence, bool only_when_tampered);

/// Whether a compiled custom kernel may have failed so only because the arguments of a guessed call
/// do not suit each other. Such kernels check little, and that one returns proves nothing.
bool is_guesswork(const Evidence& evidence);
inline constexpr std::string_view kOnlyOnGuesses =
    "a compiled kernel, and seen only on guessed arguments that may not suit each other. Give one "
    "valid call, and those near it count";

}  // namespace conform
