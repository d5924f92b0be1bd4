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

/// Grows a minimal case towards an ordinary one, in at most `most_tries` of `show`, which gives
/// the same mismatch on another call if that has it.
Evidence grown(Evidence minimal, const std::function<std::optional<Evidence>(const Call&)>& show,
               int most_tries);

}  // namespace conform
