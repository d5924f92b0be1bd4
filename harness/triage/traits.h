#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

using Traits = std::set<std::string>;

/// What sets a call apart from the plainest call of its operator (docs/known-lists.md).
Traits traits_of(const Call& call);

/// The traits that tell this cause from others, given a call that the shrinker is done with.
/// An error message says more than they would, so findings about errors have none.
std::vector<std::string> needs_of(const Evidence& smallest);

bool has_all(const Traits& traits, const std::vector<std::string>& needs);

/// Whether a known list may name it as a need.
bool is_trait(std::string_view text);

}  // namespace conform
