#pragma once

#include <mutex>

#include "harness/campaign/workbench.h"
#include "harness/triage/known_list.h"

namespace conform {

/// Runs the witnesses of known entries, each once for a pair. Any job may ask.
class Hearings {
 public:
  explicit Hearings(const Workbench& workbench) : workbench_(workbench) {}

  Hearing hear(const Witness& witness, const Pair& pair);

 private:
  const Workbench& workbench_;
  std::mutex mutex_;
  std::map<std::pair<const Witness*, Pair>, Hearing> heard_;
  /// Their processes are kept, since a new one is slow for a good while.
  std::vector<std::unique_ptr<Sides>> idle_;
};

}  // namespace conform
