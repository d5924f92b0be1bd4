#pragma once

#include <algorithm>

#include "harness/run/interrupt.h"

namespace conform {

/// A task's part of --time.
struct Deadlines {
  Deadline turn;  ///< after which it draws no case
  Deadline run;
  Seconds share{0};  ///< the length of its turn

  static Deadlines of_share(Seconds share, Deadline run) {
    return {Clock::now() + share, run, share};
  }

  /// When work that starts now is given up. A call that hangs may outlast the turn by enough to
  /// be known for a hang, if the other tasks can spare that.
  Deadline cutoff(double part_of_overtime = 1) const {
    if (!run) return {};
    const auto now = std::chrono::time_point_cast<Seconds>(Clock::now());
    const Seconds overtime = std::max(share / 2, std::clamp((*run - now) / 10, kLeast, kMost));
    return std::min(std::max(now, turn.value_or(now)) + overtime * part_of_overtime,
                    *run + kAfterTheRun * part_of_overtime);
  }

  static constexpr Seconds kLeast{1};
  static constexpr Seconds kMost{70};
  static constexpr Seconds kAfterTheRun{2};
};

}  // namespace conform
