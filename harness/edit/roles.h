#pragma once

#include "core/schema.h"

namespace conform {

/// What an argument is for, as far as its type and the whole words of its name tell.
enum class Role {
  Other,
  Index,      ///< a tensor of positions or counts
  Mask,       ///< a tensor of flags
  Dimension,  ///< an integer, or a list of them, that names a dimension
  Extent,     ///< an integer, or a list of them, that gives sizes
  Window,     ///< a kernel size, stride or dilation: one or more
  Padding,    ///< mostly zero or more
  Choice,     ///< a small enumeration, such as `reduction`
};

Role role_of(const Parameter& parameter);

/// What a tensor of the role Index holds.
enum class Positions { None, Indices, Offsets, Lengths, Permutation };

Positions positions_in(const Parameter& parameter);

/// A tensor of the numbers that the operator computes with: no index, mask or `out`.
bool is_operand(const Parameter& parameter, const TensorSpec& tensor);

/// It may check none of its arguments: PyTorch calls it itself, with those that a public operator
/// has checked, or it is a custom operator in C++, whose wrapper in Python has the checks.
bool is_internal(const Schema& schema);

}  // namespace conform
