#pragma once

#include <functional>

#include "core/outcome.h"
#include "core/program.h"

namespace conform {

/// The program with the fewest calls, outputs and options that `still_fails`, of those that can be
/// reached from this one. A call that is dropped leaves an input in the place of its result, which
/// `run` tells.
Call shrink_program(const Call& program, const std::function<bool(const Call&)>& still_fails,
                    const std::function<Outcome(const Call&)>& run);

/// The program with inputs in the place of that call's results, which `run` tells.
std::optional<Program> with_results_given(const Program& program, std::size_t call,
                                          const std::function<Outcome(const Call&)>& run);

}  // namespace conform
