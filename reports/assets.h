#pragma once

#include "core/embedded.h"

namespace conform {

/// The files of reports/assets/.
std::vector<EmbeddedFile> report_assets();

}  // namespace conform
