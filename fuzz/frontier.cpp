#include "fuzz/frontier.h"

#include <algorithm>

#include "harness/edit/call_edits.h"

namespace conform::fuzz {
namespace {

std::uint64_t site_of(std::uint64_t branch) { return branch >> 8; }

/// See `nearness` in the worker's trail.py.
int nearness_of(std::uint64_t branch) { return static_cast<int>(branch >> 40 & 3); }

void add_if_absent(std::vector<Value>& values, const Value& value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

}  // namespace

void Frontier::add(const Drawn& drawn, const Verdict& verdict, Choices& choices) {
  if (verdict.trail.branches.empty()) return;
  ++cases_;
  const auto taker = std::make_shared<const Drawn>(drawn);
  // Takers drift, or a branch would be stuck with whatever else its first one had wrong.
  const bool takes_over =
      verdict.compared && largest_tensor(drawn.call) <= 2048 && choices.chance(25);
  for (const std::uint64_t name : verdict.trail.branches) {
    const auto [place, is_new] = places_.try_emplace(name, branches_.size());
    if (is_new) {
      branches_.push_back({.site = site_of(name), .nearness = nearness_of(name)});
      ++ways_from_[site_of(name)];
    }
    Branch& branch = branches_[place->second];
    branch.visits += 1;
    if (is_new || takes_over || (verdict.compared && !branch.is_taker_compared)) {
      branch.taker = taker;
      branch.is_taker_compared = verdict.compared;
    }
  }
  for (const auto& [name, constant] : verdict.trail.constants) {
    const auto place = places_.find(name);
    if (place == places_.end()) continue;  // taken between two calls
    add_if_absent(branches_[place->second].constants, constant);
    add_if_absent(constants_, constant);
  }
}

double Frontier::promise_of(const Branch& branch) const {
  constexpr double kByNearness[] = {1, 4, 64, 64};
  constexpr double kRareShare = 0.03;
  // A condition that has only ever gone one way is worth a try however common it is.
  const double novelty =
      ways_from_.at(branch.site) == 1 ? 1 : std::min(1.0, kRareShare * cases_ / branch.visits);
  return kByNearness[branch.nearness] * novelty * (branch.is_taker_compared ? 4 : 1) /
         (8 + branch.tries);
}

std::optional<Frontier::Step> Frontier::pick(Choices& choices) {
  if (branches_.empty()) return std::nullopt;
  std::vector<double> promises;
  for (const Branch& branch : branches_) promises.push_back(promise_of(branch));
  Branch& branch = branches_[choices.weighted(promises)];
  branch.tries += 1;
  if (branch.constants.empty() || !choices.chance(65)) return Step{branch.taker};
  return Step{branch.taker, choices.pick(branch.constants)};
}

std::optional<Value> Frontier::any_constant(Choices& choices) const {
  return constants_.empty() ? std::nullopt : std::optional(choices.pick(constants_));
}

}  // namespace conform::fuzz
