#pragma once

#include <unordered_set>

#include "core/passed_call.h"
#include "harness/campaign/case_source.h"

namespace conform {

/// Picks the calls that a run keeps of those that passed: the user's, and each small one that has
/// something which none before it had.
class PassedSample {
 public:
  void consider(const Case& one, const Verdict& verdict);
  /// Those that do not pass a second time, as one that overruns its data may not, are left out.
  std::vector<PassedCall> confirmed(Examiner& examiner);

 private:
  struct Picked {
    Call call;
    std::uint32_t modes;
  };

  std::vector<Picked> picked_;
  std::vector<PassedCall> confirmed_;
  std::unordered_set<std::uint64_t> seen_;
  std::size_t considered_ = 0;
  std::size_t generated_ = 0;
};

}  // namespace conform
