#pragma once

#include <vector>

#include "core/finding.h"

namespace conform {

/// Where an outcome shares or writes storage that the schema's annotations do not allow for.
std::vector<Mismatch> broken_schema_claims(const Call& call, const Outcome& outcome, Side side);

}  // namespace conform
