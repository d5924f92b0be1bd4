#include "core/version.h"

namespace conform {

std::string_view version() { return CONFORM_VERSION; }

}  // namespace conform
