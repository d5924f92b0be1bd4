#pragma once

#include <initializer_list>

#include "oracle/tensor/tensor.h"

namespace conform::oracle {

/// A set of dtypes, such as those that an operator has a CPU kernel for.
struct DTypes {
  constexpr DTypes(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits |= 1U << static_cast<int>(dtype);
  }
  constexpr DTypes operator|(DTypes other) const {
    other.bits |= bits;
    return other;
  }
  constexpr bool contains(DType dtype) const { return (bits >> static_cast<int>(dtype)) & 1U; }

  unsigned bits = 0;
};

inline constexpr DTypes kBool{DType::Bool};
inline constexpr DTypes kIntegers{DType::UInt8, DType::Int8, DType::Int16, DType::Int32,
                                  DType::Int64};
inline constexpr DTypes kHalves{DType::Float16, DType::BFloat16};
inline constexpr DTypes kFloats = kHalves | DTypes{DType::Float32, DType::Float64};
inline constexpr DTypes kComplexes{DType::Complex64, DType::Complex128};
inline constexpr DTypes kInexact = kFloats | kComplexes;
inline constexpr DTypes kOrdered = kBool | kIntegers | kFloats;
inline constexpr DTypes kAllDTypes = kOrdered | kComplexes;

/// Ends the call as Status::Unimplemented unless the dtype is among these.
void require_kernel(DType dtype, DTypes kernels);
/// Declines any other than the twelve standard dtypes.
void require_standard(DType dtype);
/// Rejects a scalar that overflows the dtype.
void require_fits(const Scalar& scalar, DType dtype);

/// The dtype that holds a Python number exactly, and the one that a constructor gives it.
DType widest_dtype(Category category);
DType default_dtype(Category category);
/// That of a complex dtype's parts; any other is itself.
DType real_dtype(DType dtype);
/// The complex dtype whose parts are of a floating dtype.
DType complex_dtype(DType dtype);

/// The least dtype that both convert to.
DType promote(DType a, DType b);
/// The dtype of an operation on these. A 0-d tensor counts only where it is of a higher category
/// than those with dimensions, and a Python number only where it is above both.
DType result_dtype(const std::vector<Tensor>& operands);
/// Whether a result may be written to a tensor of dtype `to`: never to a lower category.
bool can_cast(DType from, DType to);

}  // namespace conform::oracle
