#pragma once

#include <string>
#include <vector>

#include "core/schema.h"

namespace conform {

/// The names that a case may give for a memory format and for a layout, in PyTorch's numbering.
const std::vector<std::string>& memory_format_names();
const std::vector<std::string>& layout_names();

/// The value in the one spelling that its type has: `2` becomes `2.0` for a float, `1` becomes
/// `[1, 1]` for an `int[2]`, "half" becomes "float16". One of another type is an InputError.
/// A number may stand for a tensor, as in `add.Tensor(x, 2)`, and so may None.
Value coerce(const Value& value, const Type& type);

}  // namespace conform
