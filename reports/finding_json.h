#pragma once

#include "core/finding.h"
#include "core/json.h"

namespace conform {

/// With its schema and both outcomes: all that it takes to report it again, without PyTorch.
Json finding_to_json(const Finding& finding);
/// Throws any std::exception.
Finding finding_from_json(const Json& json);

}  // namespace conform
