#include "reports/repro/script.h"

namespace conform {

// No script is written yet, so no finding claims to have one.
bool has_repro(const Finding& /*finding*/) { return false; }
std::string repro_script(const Finding& /*finding*/, const RunResults& /*run*/) { return ""; }

}  // namespace conform
