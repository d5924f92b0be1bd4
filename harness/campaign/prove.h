#pragma once

#include <map>

#include "harness/campaign/check.h"

namespace conform {

/// Whether a program on this machine could make its call.
bool can_be_proved(const Finding& finding);

/// Hears of each group as it is done, with how many there are.
using OnProved = std::function<void(const Finding&, std::size_t)>;

/// Puts the ordinary case of a member of each group into small programs, and compiles them. A group
/// gets no proof if --time ends first, or if no short script can hold its case.
std::map<std::string, Proof> prove_groups(const std::vector<Finding>& findings,
                                          const RunResults& run, const CheckSettings& settings,
                                          const Workbench& workbench, const OnProved& on_proved);

}  // namespace conform
