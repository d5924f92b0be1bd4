#pragma once

#include <functional>

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

/// The call with its sizes cut down until no tensor has more than `most` elements, or as far as the
/// reference goes on accepting it. Ranks, layouts and dtypes stay.
Call scaled_down(Call call, std::int64_t most, const std::function<Outcome(const Call&)>& ask);

}  // namespace conform
