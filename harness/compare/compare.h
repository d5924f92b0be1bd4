#pragma once

#include <vector>

#include "core/finding.h"

namespace conform {

enum class Aspects {
  All,
  NoDevices,    ///< a side moved the call to a device of its own
  OnlyDevices,  ///< layouts and dtypes rightly differ between devices
};

/// The differences between two outcomes of one call: at most one of each kind.
std::vector<Mismatch> compare(const Call& call, const Outcome& subject, const Outcome& reference,
                              Aspects aspects = Aspects::All);

bool is_hang(const Mismatch& mismatch);

}  // namespace conform
