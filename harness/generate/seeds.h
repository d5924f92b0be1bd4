#pragma once

#include <vector>

#include "core/call.h"

namespace conform {

/// The bundled recorded calls of an overload (corpus/seeds) that fit this version of its schema.
std::vector<Call> bundled_seeds(const SchemaPtr& schema);

}  // namespace conform
