#pragma once

#include <functional>

#include "core/call.h"

namespace conform {

/// The simplest call that `still_fails`, of those that can be reached from `call` in at most
/// `most_tries` of it. No step gives the call a trait that it lacks, lest it slip to another bug.
Call shrink(const Call& call, const std::function<bool(const Call&)>& still_fails, int most_tries);

}  // namespace conform
