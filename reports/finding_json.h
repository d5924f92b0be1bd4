#pragma once

#include "core/finding.h"
#include "core/json.h"

namespace conform {

/// With its schema and both outcomes: all that it takes to report it again, without PyTorch.
/// As the journal has it, and as the worker answers.
CodeOrigin origin_from_json(const Json& json);
Json site_to_json(const Site& site);
Site site_from_json(const Json& json);

Json finding_to_json(const Finding& finding);
/// Throws any std::exception.
Finding finding_from_json(const Json& json);

}  // namespace conform
