#pragma once

#include <vector>

#include "core/call.h"

namespace conform {

/// The kinds of argument in a call, as hashes.
struct Features {
  std::vector<std::uint64_t> alone;
  std::vector<std::uint64_t> paired;
};

/// Fine ones tell apart what takes a compiler down different paths.
Features features_of(const Call& call, bool fine);

/// The last size of its largest tensor that is no `out`, or 0 if there is no such size.
std::int64_t innermost_length(const Call& call);

}  // namespace conform
