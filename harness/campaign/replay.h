#pragma once

#include "harness/campaign/case_store.h"
#include "harness/campaign/check.h"
#include "harness/campaign/collector.h"

namespace conform {

/// The file's pair, unless the flags override it.
PairChoice pair_choice_for(const CaseFile& file, const PairChoice& flags);

/// Stored cases, sorted into tasks.
class Replay {
 public:
  /// A case that cannot be run adds to `errors`. The cases must outlive this object.
  Replay(const std::vector<StoredCase>& cases, const PairChoice& flags, const Workbench& workbench,
         std::vector<std::string>& errors);

  const std::vector<Task>& tasks() const { return tasks_; }
  /// When shrinking, only the kind that a case records is followed, if it shows. Returns a note for
  /// each case that no longer shows that kind.
  std::vector<std::string> run(Collector::Keep keep, const CheckSettings& settings,
                               const OnResult& on_result) const;

 private:
  struct Bound {
    const StoredCase* stored;
    Call call;
    std::vector<Call> earlier;
  };

  const Workbench& workbench_;
  std::vector<Task> tasks_;
  std::vector<std::vector<Bound>> cases_;  ///< of each task
};

}  // namespace conform
