#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

/// What sets a case apart from the calls that programs make, and a measure of how far.
struct Oddities {
  std::vector<std::string> names;
  int weight = 0;
};

Oddities oddities_of(const Evidence& evidence);

/// Gives the same mismatch on another call, if that has it.
using Show = std::function<std::optional<Evidence>(const Call&)>;

/// Grows a minimal case towards an ordinary one, in at most `most_tries` of `show`.
Evidence grown(Evidence minimal, const Show& show, int most_tries);

}  // namespace conform
