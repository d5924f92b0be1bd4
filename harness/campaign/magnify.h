#pragma once

#include "harness/triage/ordinary.h"

namespace conform {

/// A slight error may add up in a long sum, or grow where large numbers cancel. Gives a case in
/// which it has, if there is one.
Evidence magnified(Evidence slight, const Show& show);

}  // namespace conform
