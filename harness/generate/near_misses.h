#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/call.h"
#include "harness/generate/choices.h"
#include "harness/generate/hints.h"

namespace conform {

/// A refused call for each check that has refused one, since a new error is a step further.
class NearMisses {
 public:
  struct Miss {
    std::string check;
    Call call;
    Hints hints;          ///< from its own error
    double arrivals = 0;  ///< of calls that were not made from it
    double tries = 0;
  };

  bool empty() const { return misses_.empty(); }
  const Miss& operator[](std::size_t index) const { return misses_[index]; }
  /// From all the errors.
  const Hints& hints() const { return hints_; }

  /// `parent` is the miss that the call was made from.
  void add(const Call& call, const std::string& error, std::optional<std::size_t> parent);
  /// Mostly one that has passed many checks.
  std::size_t pick(Choices& choices);

 private:
  std::vector<Miss> misses_;
  Hints hints_;
};

}  // namespace conform
