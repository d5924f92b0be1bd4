#include "fuzz/frontier.h"

#include <algorithm>

#include "harness/edit/call_edits.h"

namespace conform::fuzz {
namespace {

std::uint64_t site_of(std::uint64_t branch) { return branch >> 8; }

void add_if_absent(std::vector<Value>& values, const Value& value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

}  // namespace

void Frontier::add(const Drawn& drawn, const Verdict& verdict, Choices& choices) {
  for (const auto& [branch, constant] : verdict.trail.constants) {
    add_if_absent(sites_[site_of(branch)].constants, constant);
    add_if_absent(constants_, constant);
  }
  if (verdict.trail.branches.empty()) return;
  const auto taker = std::make_shared<const Drawn>(drawn);
  // Takers drift, or a branch would be stuck with whatever else its first one had wrong.
  const bool takes_over =
      verdict.compared && largest_tensor(drawn.call) <= 2048 && choices.chance(25);
  for (const std::uint64_t name : verdict.trail.branches) {
    const auto [place, is_new] = places_.try_emplace(name, branches_.size());
    if (is_new) {
      branches_.push_back({site_of(name)});
      ++sites_[site_of(name)].branches;
    }
    Branch& branch = branches_[place->second];
    branch.visits += 1;
    if (is_new || takes_over || (verdict.compared && !branch.is_taker_compared)) {
      branch.taker = taker;
      branch.is_taker_compared = verdict.compared;
    }
  }
}

std::optional<Frontier::Step> Frontier::pick(Choices& choices) {
  if (branches_.empty()) return std::nullopt;
  std::vector<double> sums;
  for (const Branch& branch : branches_) {
    const double promise =
        (sites_[branch.site].branches == 1 ? 8 : 1) * (branch.is_taker_compared ? 4 : 1);
    sums.push_back((sums.empty() ? 0 : sums.back()) + promise / branch.visits);
  }
  Branch& branch =
      branches_[std::ranges::lower_bound(sums, choices.fraction() * sums.back()) - sums.begin()];
  branch.visits += 1;
  const std::vector<Value>& constants = sites_[branch.site].constants;
  if (constants.empty() || !choices.chance(65)) return Step{branch.taker};
  return Step{branch.taker, choices.pick(constants)};
}

std::optional<Value> Frontier::any_constant(Choices& choices) const {
  return constants_.empty() ? std::nullopt : std::optional(choices.pick(constants_));
}

}  // namespace conform::fuzz
