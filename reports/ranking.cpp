#include "reports/ranking.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/catalog.h"
#include "core/text.h"
#include "reports/escape.h"
#include "reports/finding_text.h"

namespace conform {
namespace {

/// Beyond these, the list is in the order of worth alone.
constexpr std::ptrdiff_t kVariedPlaces = 50;

std::string fold_key(const Finding& finding, Severity fail_on, Folding folding) {
  const std::string how_often = finding.evidence.intermittent      ? "by luck"
                                : finding.evidence.earlier.empty() ? ""
                                                                   : "after other calls";
  std::string common = finding.group();
  if (folding == Folding::AcrossPairs) {
    common = finding.op() + finding.cause();
  } else if (severity(finding.kind()) == Severity::Low) {
    common = finding.known ? finding.known->reason : finding.cause();
  }
  return fmt::format("{} {} {} {}", common, name(standing_of(finding, fail_on)),
                     finding.weight() == Severity::Low, how_often);
}

int oddness_of(const Finding& finding) {
  return finding.diagnosis ? finding.diagnosis->oddness : 0;
}

/// How far it is from a call that people write or their models make.
int obscurity(const Finding& finding) {
  const Schema& schema = *finding.evidence.call.schema;
  if (is_called_by_models(schema) || !schema.name.starts_with("aten::")) return 0;
  const bool is_public = finding.diagnosis ? !finding.diagnosis->public_function.empty()
                                           : !contains(schema.name, "::_");
  return 2 + (is_public ? 0 : 3) + (schema.has_out() ? 1 : 0);
}

/// A wrong result outweighs an error that is one step less odd, and little else.
int worth(const Cause& cause) {
  constexpr int kByImpact[]{0, 14, 32, 40};
  constexpr int kUnproved[]{0, 12, 24};
  constexpr int kForEachOddity = 10;
  constexpr int kForEachObscurity = 3;
  const Finding& shown = cause.shown();
  int least_obscurity = obscurity(shown);
  for (const Finding* one : cause.findings)
    least_obscurity = std::min(least_obscurity, obscurity(*one));
  // Of a finding that is not proved, only the kind tells the harm.
  const int harm = shown.proof ? kByImpact[static_cast<int>(shown.proof->impact)]
                               : kUnproved[static_cast<int>(shown.weight())];
  return harm - kForEachOddity * oddness_of(shown) - kForEachObscurity * least_obscurity;
}

/// What a list should not have too many of, and what each earlier one costs.
std::vector<std::pair<std::string, int>> likenesses(const Finding& finding) {
  std::vector<std::pair<std::string, int>> all{
      {finding.evidence.call.schema->functional_name(), 12},
      {fmt::format("{} {}", name(finding.kind()), finding.pair.subject), 1}};
  if (const CodeOrigin* origin = finding.origin()) all.emplace_back(origin->site.function, 6);
  return all;
}

struct Weighed {
  Cause cause;
  int worth;

  auto rank() const {
    return std::tuple(cause.standing, cause.shown().weight() == Severity::Low, -worth,
                      -std::ssize(cause.findings), std::string_view(cause.shown().op()),
                      &cause.shown());
  }
};

void vary_the_top(std::span<Weighed> sorted) {
  std::map<std::string, int> penalties;
  const auto discounted = [&](const Weighed& one) {
    int worth = one.worth;
    for (const auto& [likeness, cost] : likenesses(one.cause.shown())) worth -= penalties[likeness];
    return worth;
  };
  for (auto place = sorted.begin();
       place - sorted.begin() < std::min(std::ssize(sorted), kVariedPlaces); ++place) {
    const auto next = std::ranges::max_element(place, sorted.end(), {}, discounted);
    std::rotate(place, next, next + 1);
    for (const auto& [likeness, cost] : likenesses(place->cause.shown()))
      penalties[likeness] += cost;
  }
}

template <typename Text>
std::vector<std::string> distinct(const std::vector<const Finding*>& findings, const Text& text) {
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const Finding* finding : findings) {
    if (seen.insert(text(*finding)).second) texts.push_back(text(*finding));
  }
  return texts;
}

}  // namespace

Standing standing_of(const Finding& finding, Severity fail_on) {
  const bool is_regression = finding.since == Since::Regressed;
  if (finding.known && !is_regression) return Standing::Known;
  if (finding.is_old) return Standing::Open;
  if (finding.weight() < fail_on) return Standing::Minor;
  return finding.since && !is_regression ? Standing::Discovered : Standing::Failing;
}

std::string_view name(Standing standing) {
  constexpr std::string_view kNames[]{"new", "minor", "discovered", "still open", "known"};
  return kNames[static_cast<int>(standing)];
}

std::vector<std::string> Cause::ops() const {
  return distinct(findings, [](const Finding& finding) { return finding.op(); });
}

std::vector<std::string> Cause::pairs() const {
  return distinct(findings, [](const Finding& finding) { return pair_text(finding.pair); });
}

bool stands_better_for_group(const Finding* a, const Finding* b) {
  const auto rank = [](const Finding& finding) {
    double size = 0;
    for_each_tensor(finding.evidence.call, [&](const TensorSpec& tensor) {
      size += 1.0 + tensor.rank() + tensor.numel();
    });
    const bool was_proved = finding.proof && finding.proof->finding == finding.id();
    const bool is_as_compiled = finding.evidence.mode.name != "graph pass";
    return std::tuple(!was_proved, !is_as_compiled, oddness_of(finding), obscurity(finding),
                      -static_cast<int>(finding.weight()), size, finding.op(), finding.pair);
  };
  return rank(*a) < rank(*b);
}

std::vector<Cause> fold_by_cause(const std::vector<Finding>& findings, Severity fail_on,
                                 Folding folding) {
  std::map<std::string, std::vector<const Finding*>> sets;
  for (const Finding& finding : findings)
    sets[fold_key(finding, fail_on, folding)].push_back(&finding);
  std::vector<Weighed> all;
  for (auto& [key, members] : sets) {
    std::iter_swap(members.begin(), std::ranges::min_element(members, stands_better_for_group));
    const Cause cause{standing_of(*members.front(), fail_on), std::move(members)};
    all.push_back({cause, worth(cause)});
  }
  std::ranges::sort(all, {}, &Weighed::rank);
  for (auto start = all.begin(); start != all.end();) {
    const auto end = std::find_if(start, all.end(), [&](const Weighed& one) {
      return one.cause.standing != start->cause.standing ||
             std::get<1>(one.rank()) != std::get<1>(start->rank());
    });
    if (start->cause.shown().weight() > Severity::Low) vary_the_top({start, end});
    start = end;
  }
  std::vector<Cause> causes;
  for (Weighed& one : all) causes.push_back(std::move(one.cause));
  return causes;
}

std::vector<Lines> ranking_table(std::span<const Cause> causes) {
  std::vector<Lines> rows{{"#", "id", "impact", "kind", "operator", "origin"}};
  for (const Cause& cause : causes) {
    const Finding& shown = cause.shown();
    const std::size_t more = cause.ops().size() - 1;
    const CodeOrigin* origin = shown.origin();
    rows.push_back({std::to_string(rows.size()), shown.id(),
                    std::string(shown.proof ? name(shown.proof->impact) : "-"),
                    std::string(name(shown.kind())),
                    clipped(without_prefix(shown.op(), "aten::"), 36) +
                        (more > 0 ? fmt::format(" +{}", more) : ""),
                    origin != nullptr ? clipped(origin->site.function, 36) : "-"});
  }
  return rows;
}

}  // namespace conform
