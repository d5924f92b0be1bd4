#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "harness/generate/generator.h"
#include "harness/run/examiner.h"

namespace conform::fuzz {

/// For each branch, a case that takes it. A branch that few cases take lies deep, and if its
/// sibling was never taken, what is still unseen is likely one step from that case.
class Frontier {
 public:
  struct Step {
    std::shared_ptr<const Drawn> parent;
    std::optional<Value> constant;  ///< from the code around the branch
  };

  void add(const Drawn& drawn, const Verdict& verdict, Choices& choices);
  /// Nothing until a branch has been seen.
  std::optional<Step> pick(Choices& choices);
  /// From any condition that has been met.
  std::optional<Value> any_constant(Choices& choices) const;

 private:
  struct Branch {
    std::uint64_t site;
    int nearness;
    std::shared_ptr<const Drawn> taker;
    bool is_taker_compared = false;
    double visits = 0;  ///< cases that took it
    double tries = 0;   ///< steps that were made from it
    std::vector<Value> constants;
  };

  double promise_of(const Branch& branch) const;

  std::vector<Branch> branches_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::unordered_map<std::uint64_t, int> ways_from_;  ///< by site
  double cases_ = 0;
  std::vector<Value> constants_;
};

}  // namespace conform::fuzz
