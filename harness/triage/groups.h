#pragma once

#include "core/finding.h"
#include "core/json.h"

namespace conform {

/// `answer` is the worker's to the question of a finding's origin (worker/origins.py).
std::string group_of(const Finding& finding, const Json& answer);

}  // namespace conform
