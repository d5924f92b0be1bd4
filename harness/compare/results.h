#pragma once

#include <vector>

#include "core/finding.h"

namespace conform {

/// Every difference in what two sides returned and in how they left the arguments.
std::vector<Mismatch> compare_results(const Call& call, const Outcome& subject,
                                      const Outcome& reference, const Outcome* truth = nullptr);

}  // namespace conform
