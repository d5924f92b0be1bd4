#pragma once

#include <string>

#include "core/tensor_spec.h"
#include "reports/repro/source.h"

namespace conform::repro {

/// An expression for the tensor, in the plainest form that gives its very storage and layout. The
/// helpers that it calls are added to `source`.
std::string real_tensor(const TensorSpec& tensor, Source& source);
/// The same with no helper, and with its `requires_grad`.
std::string brief_tensor(const TensorSpec& tensor, Source& source);
/// The same for a fake tensor, which may be of any size and on any device.
std::string fake_tensor(const TensorSpec& tensor, Source& source);

}  // namespace conform::repro
