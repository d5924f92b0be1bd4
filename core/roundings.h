#pragma once

#include <string_view>

namespace conform {

// The values of `Finding::garbage` that speak of a rounding, and not of the input.
inline constexpr std::string_view kScalarsRounding =
    "they differ only as they do if one side rounds a scalar to the dtype";
inline constexpr std::string_view kStepsInHalfPrecision =
    "the bound assumes that half precision is computed in float32, and no case was found that is "
    "more than a few roundings off";

}  // namespace conform
