#pragma once

#include <vector>

#include "core/finding.h"

namespace conform {

enum class Aspects {
  All,
  NoDevices,    ///< a side moved the call to a device of its own
  OnlyDevices,  ///< layouts and dtypes rightly differ between devices
  NoStorage,    ///< a side has no strides, aliasing, mutation or devices
};

/// The differences between two outcomes of one call: at most one of each kind. `truth` is an
/// outcome with error bounds, to judge the values of two sides that have no error bounds.
std::vector<Mismatch> compare(const Call& call, const Outcome& subject, const Outcome& reference,
                              Aspects aspects = Aspects::All, const Outcome* truth = nullptr);

Mismatch crash_of(Side side, const Outcome& outcome);

}  // namespace conform
