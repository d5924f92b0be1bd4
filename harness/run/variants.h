#pragma once

#include <vector>

#include "core/call.h"

namespace conform {

/// The same call at a few larger sizes, where symbolic results are checked. They depend on the call
/// alone, so that a case file is enough to show a finding again.
std::vector<Call> resized_variants(const Call& call);

/// The same call with other data of the kinds that kernels demand: indices in range, divisors other
/// than zero, sorted offsets, masks of each count, positive definite matrices.
std::vector<Call> data_variants(const Call& call);

/// What "self.size(0)", "n" or "size[1]" stands for in a call.
std::optional<std::int64_t> integer_named(const Call& call, std::string_view name);

}  // namespace conform
