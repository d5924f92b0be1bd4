#include <algorithm>
#include <array>

#include "harness/generate/draw.h"

namespace conform {
namespace {

bool belongs(DType dtype, DTypes set) {
  switch (set) {
    case DTypes::Any:
      return true;
    case DTypes::Numeric:
      return dtype != DType::Bool;
    case DTypes::Real:
      return is_integer(dtype) || is_floating(dtype);
    case DTypes::Ordered:
      return !is_complex(dtype);
    case DTypes::Integral:
      return !is_inexact(dtype);
    case DTypes::Floating:
      return is_floating(dtype);
    case DTypes::Inexact:
      return is_inexact(dtype);
    case DTypes::Wide:
      return dtype == DType::Float32 || dtype == DType::Float64;
  }
  return false;
}

/// Each as often as it should be drawn.
constexpr DType kFavourites[] = {
    DType::Float32, DType::Float32, DType::Float32, DType::Float32,   DType::Float32,
    DType::Float16, DType::Float16, DType::Float16, DType::BFloat16,  DType::BFloat16,
    DType::Float64, DType::Float64, DType::Int64,   DType::Int64,     DType::Int32,
    DType::Int16,   DType::Int8,    DType::UInt8,   DType::Complex64, DType::Complex128,
    DType::Bool,    DType::Bool};

}  // namespace

DType Draw::dtype(DTypes set) {
  if (!options_.dtypes.empty()) return pick(options_.dtypes);
  if (options_.all_dtypes && chance(4)) {
    return pick(tensor_dtypes().subspan(standard_dtypes().size()));
  }
  if (chance(3)) return pick(standard_dtypes());
  std::array<DType, std::size(kFavourites)> members{};
  const auto is_member = [&](DType favourite) { return belongs(favourite, set); };
  return pick(std::span(members.begin(),
                        std::ranges::copy_if(kFavourites, members.begin(), is_member).out));
}

DType Draw::dtype_beside(DType first, DTypes set) { return chance(35) ? dtype(set) : first; }

}  // namespace conform
