#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/call.h"
#include "harness/generate/choices.h"
#include "harness/generate/hints.h"

namespace conform {

/// A refused call for each check that has refused one, since a new error is a step further.
class NearMisses {
 public:
  struct Attempt {
    Call call;
    Hints hints;  ///< from its own error
  };
  struct Pick {
    std::size_t index;
    const Attempt& attempt;
  };

  bool empty() const { return misses_.empty(); }
  /// From all the errors.
  const Hints& hints() const { return hints_; }

  /// `parent` is the miss that the call was made from.
  void add(const Call& call, const std::string& error, std::optional<std::size_t> parent);
  /// When no more calls are to be repaired.
  void add_hints(const std::string& error, const Schema& schema);
  void add_hints_from_source(const std::string& constants) { hints_.learn_from(constants); }
  /// Mostly one that has passed many checks.
  Pick pick(Choices& choices);

 private:
  struct Miss {
    std::string check;
    int line;  ///< of the check in its file, if the error says
    Attempt plainest;
    Attempt latest;  ///< drifts, so that a check with several conditions can be passed in steps
    double arrivals = 0;  ///< of calls that were not made from it
    double tries = 0;
  };

  std::vector<Miss> misses_;
  std::set<std::string> errors_;  ///< some that have been read
  std::set<std::string> checks_;
  Hints hints_;
};

}  // namespace conform
