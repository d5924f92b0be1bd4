#pragma once

#include <span>

#include "oracle/numbers/number.h"

namespace conform::oracle {

/// A product whose factors a kernel may multiply in any order, in `dtype` itself.
Int product_of(std::span<const Int> factors, DType dtype);
Real product_of(std::span<const Real> factors, DType dtype);
Complex product_of(std::span<const Complex> factors, DType dtype);

/// Σ(xᵢ − mean)² of exact numbers, whether found in two passes or by Welford's updates.
Real squared_deviations(std::span<const Real> samples);

}  // namespace conform::oracle
