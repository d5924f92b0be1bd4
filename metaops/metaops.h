#pragma once

#include <memory>

#include "core/implementation.h"

namespace conform {

namespace metaops {
class KernelTable;
}

/// Our meta kernels: the sizes, strides, dtypes, devices and aliasing that eager PyTorch gives on
/// the CPU, from metadata alone, on concrete and on symbolic sizes.
std::unique_ptr<Implementation> make_metaops();
/// The same with other kernels (metaops/kernel_table.h).
std::unique_ptr<Implementation> make_metaops(const metaops::KernelTable& kernels);

}  // namespace conform
