#pragma once

#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "oracle/arguments.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {

/// How the dtypes of a pointwise operator's operands decide those of its work and its result.
enum class Typing {
  Promoted,   ///< both are the operands' common dtype
  Inexact,    ///< the same, but float32 for bools and integers
  Predicate,  ///< the work is in the common dtype, and the result is bool
  Unchanged,  ///< nothing is converted: the destination has the operand's dtype and device
};

/// What a kernel does to bring its operands to the common dtype.
enum class Casts {
  Rounded,   ///< it rounds them, and that is part of what the operator means
  Optional,  ///< it may keep more digits, as with a scalar beside a float16 tensor
};

/// The device that the operands agree on. A 0-d CPU tensor goes along with any.
Device pointwise_device(const std::vector<Tensor>& operands);
/// The layout of a new result, which follows those of the operands, and earlier ones first.
Layout pointwise_layout(const std::vector<Tensor>& operands);

/// One call of a pointwise operator: broadcasts, promotes, and checks the destination.
class Pointwise {
 public:
  Pointwise(Destination into, std::vector<Tensor> operands, Typing typing = Typing::Promoted,
            Casts casts = Casts::Rounded);

  /// The dtype of the work.
  DType dtype() const { return dtype_; }

  /// Applies a formula of one to three numbers to every element. It is called with Int, Real and
  /// Complex as far as `kernels` holds such dtypes; other dtypes are unimplemented.
  template <DTypes kernels, typename Formula>
  Tensor map(const Formula& formula) const {
    require_kernel(dtype_, kernels);
    if (!has_values()) return finish(std::nullopt);
    if constexpr (kernels.contains(DType::Complex128)) {
      if (is_complex(dtype_)) return finish(apply<Complex>(formula));
    }
    if constexpr (kernels.contains(DType::Float64)) {
      if (is_floating(dtype_)) return finish(apply<Real>(formula));
    }
    if constexpr (kernels.contains(DType::Int64)) return finish(apply<Int>(formula));
    throw std::logic_error("a set of kernels lacks the widest dtype of its category");
  }

 private:
  template <typename T, typename Formula>
  Numbers apply(const Formula& formula) const {
    return apply_to_columns(std::function([&](std::span<const T> in) {
      if constexpr (std::is_invocable_v<Formula, T>) {
        return formula(in[0]);
      } else if constexpr (std::is_invocable_v<Formula, T, T>) {
        return formula(in[0], in[1]);
      } else {
        return formula(in[0], in[1], in[2]);
      }
    }));
  }

  /// A column holds one element of each operand.
  template <typename Result, typename T>
  Numbers apply_to_columns(const std::function<Result(std::span<const T>)>& formula) const;
  bool has_values() const;
  Tensor destination(Destination into, Typing typing) const;
  Tensor finish(const std::optional<Numbers>& numbers) const;

  std::vector<Tensor> operands_;
  DType dtype_;
  DType result_dtype_;
  Tensor result_;
};

}  // namespace conform::oracle
