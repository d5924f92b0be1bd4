#pragma once

#include "core/embedded.h"

namespace conform {

/// The scripts that commands print or hand to Python (cli/CMakeLists.txt).
std::vector<EmbeddedFile> script_files();

}  // namespace conform
