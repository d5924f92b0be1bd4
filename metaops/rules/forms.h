#pragma once

#include "metaops/kernel.h"

namespace conform::metaops {

// The in-place and out= forms of a functional kernel. PyTorch has three ways to make them.

/// For elementwise kernels, in place or with `out`. The result is cast to the written tensor's
/// dtype. One that is an operand too must have the result's sizes; any other is resized if need be,
/// and then takes the result's strides.
Kernel writing(const Kernel& functional);
/// The same, where the written tensor must have the result's dtype.
Kernel writing_uncast(const Kernel& functional);

/// For the out= forms that PyTorch generates (their tag says so): it computes each result, resizes
/// its `out` to contiguous if the sizes differ, and copies. Dtype and device must match.
Kernel copying(const Kernel& functional);

/// For constructors that resize `out` and fill it, which an expanded tensor allows too.
Kernel filling(const Kernel& functional);

/// `tensor` with those sizes, in the same storage. If it has them already, it keeps its strides.
TensorMeta resized(Context& context, const TensorMeta& tensor, const Sizes& sizes);

}  // namespace conform::metaops
