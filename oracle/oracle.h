#pragma once

#include <memory>

#include "core/implementation.h"

namespace conform {

/// Our own kernels on real data: values, with an error bound for each (docs/tolerance.md).
std::unique_ptr<Implementation> make_oracle();

}  // namespace conform
