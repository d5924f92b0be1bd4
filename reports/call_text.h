#pragma once

#include <string>

#include "core/call.h"
#include "reports/layout.h"

namespace conform {

/// On one line, less the arguments at their defaults:
/// `aten::rsub.Tensor(self=float16[2, 1](strides=[1, 2]), other=int8[](fill=3), alpha=2)`.
std::string call_text(const Call& call);
/// The same, with an argument a line if one line would be wider than `width`.
Lines call_lines(const Call& call, std::size_t width);

/// `True`, `2`, `2.0`, `nan`, `(1.0+2.0j)`
std::string number_text(const Scalar& number);
/// A number with few digits that the dtype rounds to this element: 0.1 for 0.10000000149011612.
Scalar with_few_digits(DType dtype, const Scalar& element);

}  // namespace conform
