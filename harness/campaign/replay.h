#pragma once

#include "harness/campaign/case_store.h"
#include "harness/campaign/check.h"
#include "harness/campaign/collector.h"

namespace conform {

struct Replayed {
  std::vector<TaskResult> results;  ///< one for each overload and pair
  std::vector<std::string> notes;   ///< cases that no longer show the kind that they record
  std::vector<std::string> errors;  ///< cases that could not be run
};

/// The file's pair, unless the flags override it.
PairChoice pair_choice_for(const CaseFile& file, const PairChoice& flags);

/// Runs stored cases. When shrinking, only the kind that a case records is followed, if it shows.
Replayed replay(const std::vector<StoredCase>& cases, const PairChoice& flags, Collector::Keep keep,
                const Workbench& workbench);

}  // namespace conform
