#pragma once

#include <initializer_list>

#include "metaops/context.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

class DTypeSet {
 public:
  constexpr DTypeSet(DType dtype) : bits_(1U << static_cast<int>(dtype)) {}
  constexpr DTypeSet(std::initializer_list<DTypeSet> parts) {
    for (const DTypeSet part : parts) bits_ |= part.bits_;
  }
  constexpr bool has(DType dtype) const { return (bits_ & DTypeSet(dtype).bits_) != 0; }

 private:
  unsigned bits_ = 0;
};

inline constexpr DTypeSet kSigned{DType::Int8, DType::Int16, DType::Int32, DType::Int64};
inline constexpr DTypeSet kIntegers{DType::UInt8, kSigned};
inline constexpr DTypeSet kIntegral{DType::Bool, kIntegers};
inline constexpr DTypeSet kHalves{DType::Float16, DType::BFloat16};
inline constexpr DTypeSet kWideFloats{DType::Float32, DType::Float64};
inline constexpr DTypeSet kFloats{kHalves, kWideFloats};
inline constexpr DTypeSet kComplex{DType::Complex64, DType::Complex128};
inline constexpr DTypeSet kInexact{kFloats, kComplex};
inline constexpr DTypeSet kReals{kIntegers, kFloats};
inline constexpr DTypeSet kOrdered{DType::Bool, kReals};
inline constexpr DTypeSet kNumbers{kReals, kComplex};
inline constexpr DTypeSet kAnyDType{DType::Bool, kNumbers};

/// The tensors that a rule applies to. It refers to them, so it lasts for one expression.
class Operands {
 public:
  /// An optional tensor that is absent is left out.
  struct Entry {
    Entry(const TensorMeta& given) : tensor(&given) {}
    Entry(const OptionalTensor& given) : tensor(given ? &*given : nullptr) {}
    const TensorMeta* tensor;
  };

  Operands(std::initializer_list<Entry> entries);
  Operands(const std::vector<TensorMeta>& tensors);

  auto begin() const { return tensors_.begin(); }
  auto end() const { return tensors_.end(); }
  const TensorMeta& front() const { return *tensors_.front(); }

 private:
  std::vector<const TensorMeta*> tensors_;
};

/// Ends the call as Unimplemented unless the CPU has a kernel for the dtype.
void require_kernel(DType dtype, DTypeSet implemented);
/// For kernels that return before they look at the dtype if there is nothing to compute.
void require_kernel_unless(Context& context, Condition is_skipped, DType dtype,
                           DTypeSet implemented);

/// The smallest dtype that holds both.
DType promote(DType a, DType b);
/// Tensors with dimensions outrank 0-d ones, and those outrank numbers, within a category.
DType result_type(const Operands& operands);
/// Whether a result may be written to a tensor of the other dtype: never to a lower category.
bool can_cast(DType from, DType to);

/// Integers and bool become float32.
DType inexact(DType dtype);
/// The dtype of each part of a complex one; any other stays.
DType real_dtype(DType dtype);
/// The dtype that kernels compute in: float32 for the half-precision ones.
DType compute_dtype(DType dtype);
/// The complex dtype whose parts have this floating one.
DType complex_dtype(DType dtype);

/// A kernel converts its scalar arguments to its dtype, and refuses one that is out of range.
void require_fits(Context& context, const Scalar& number, DType dtype);
/// The same for the value that a tensor is filled with.
void require_fill_fits(Context& context, const Scalar& value, const TensorMeta& tensor);

}  // namespace conform::metaops
