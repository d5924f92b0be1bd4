#pragma once

#include <vector>

#include "core/call.h"

namespace conform {

/// For a pointwise operator of one tensor, a call on all 65,536 values of float16, and one on those
/// of bfloat16. Any other operator has none. `allowed` is --dtype: empty for any.
std::vector<Call> sweeps(const SchemaPtr& schema, const std::vector<DType>& allowed);

}  // namespace conform
