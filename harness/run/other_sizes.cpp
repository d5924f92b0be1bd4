#include "harness/run/other_sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/run/variants.h"

namespace conform {
namespace {

std::vector<Dims> result_sizes(const Outcome& outcome) {
  std::vector<Dims> sizes;
  for (const Result& result : outcome.results) {
    if (const auto* tensor = std::get_if<TensorResult>(&result)) sizes.push_back(tensor->sizes);
  }
  return sizes;
}

std::optional<Evidence> check_expressions(Pairing& sides, const Evidence& base, const Call& resized,
                                          const Outcome& claim) {
  const Outcome truth = sides.ask_reference(resized);
  if (!truth.returned()) return std::nullopt;
  const std::vector<Mismatch> wrong = compare(resized, claim, truth, sides.aspects(resized));
  if (wrong.empty()) return std::nullopt;
  // If the subject errs there when asked directly, its expressions are not what is at fault.
  const Outcome direct = sides.ask_subject(resized, base.mode);
  if (const auto plain = compare(resized, direct, truth, sides.aspects(resized)); !plain.empty()) {
    return Evidence{resized, base.mode, plain[0], direct, truth};
  }
  const Mismatch mismatch{Kind::Symbolic, wrong[0].symptom,
                          "at other sizes that the guards admit, " + wrong[0].message,
                          wrong[0].place};
  Evidence evidence{base.call, base.mode, mismatch, claim, truth, resized};
  evidence.subject.expressions = base.subject.expressions;
  return evidence;
}

std::optional<Evidence> check_pins(Pairing& sides, const Evidence& base, const Call& resized) {
  std::vector<std::string> moved = base.subject.pinned;
  std::erase_if(moved, [&](const std::string& name) {
    return integer_named(base.call, name) == integer_named(resized, name);
  });
  if (moved.empty()) return std::nullopt;
  // A pin is needed where it decides the count or rank of results, or whether the call is valid.
  const Outcome truth = sides.ask_reference(resized);
  const std::vector<Dims> before = result_sizes(base.reference);
  const std::vector<Dims> after = result_sizes(truth);
  if (!truth.returned() || !std::ranges::equal(before, after, {}, &Dims::size, &Dims::size)) {
    return std::nullopt;
  }
  // One that comes from a coincidence, such as a size that equals a kernel's, is gone over there.
  const std::vector<std::string> pinned_there = sides.ask_subject(resized, base.mode).pinned;
  for (const std::string& name : moved) {
    const bool is_dimension = contains(name, ".size(");
    if (std::ranges::count(pinned_there, name) == 0 || (!is_dimension && before == after)) continue;
    const Mismatch mismatch{
        Kind::Specializes,
        is_dimension ? "a dimension is pinned" : "a SymInt argument is pinned",
        fmt::format("the subject pins {} to {}, though the call is as valid with {}", name,
                    *integer_named(base.call, name), *integer_named(resized, name)),
        {.argument = name}};
    return Evidence{base.call, base.mode, mismatch, base.subject, truth, resized};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Evidence> check_at_other_sizes(Pairing& sides, const Evidence& base,
                                             const Call& resized, const Outcome& claim) {
  return claim.status == Status::Declined ? check_pins(sides, base, resized)
                                          : check_expressions(sides, base, resized, claim);
}

}  // namespace conform
