#include "harness/campaign/passed_sample.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/generate/variety.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

constexpr std::size_t kMostGeneratedKept = 32;
constexpr std::size_t kMostGivenKept = 1000;
constexpr std::size_t kMostConsidered = 400;
constexpr std::int64_t kMostStatedValues = 64;
constexpr std::int64_t kMostStatedValuesIfGiven = 4096;

std::int64_t stated_values(const Call& call) {
  std::int64_t count = 0;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    count += std::holds_alternative<TensorSpec::Values>(tensor.data) ? tensor.numel() : 1;
  });
  return count;
}

std::vector<std::uint64_t> marks_and_traits(const Call& call) {
  std::vector<std::uint64_t> marks = marks_of(call);
  for (const std::string& trait : traits_of(call)) marks.push_back(stable_hash(trait));
  // Where sizes are 1, most wrong answers are right.
  if (const auto slots = call.tensors(); !slots.empty() && slots[0].spec->rank() > 0) {
    const TensorSpec& first = *slots[0].spec;
    if (std::ranges::min(first.sizes) > 1)
      marks.push_back(stable_hash(fmt::format("{} {}", first.rank(), first.has_plain_layout())));
  }
  return marks;
}

bool passes_again(Examiner& examiner, const Call& call) {
  if (!examiner.subject().keeps_state && !examiner.reference().keeps_state) return true;
  if (examiner.subject().holds_data && !examiner.compiles())
    return examiner.examine(call).evidence.empty();
  return examiner.ask(Side::Reference, call, examiner.reference().modes[0]).status !=
         Status::Crashed;
}

}  // namespace

void PassedSample::consider(const Case& one, const Verdict& verdict) {
  const Call& call = one.drawn.call;
  if (!verdict.evidence.empty() || verdict.no_verdict || !one.earlier.empty()) return;
  if (one.is_given) {
    if (picked_.size() < kMostGivenKept && stated_values(call) <= kMostStatedValuesIfGiven)
      picked_.push_back({call, verdict.modes});
    return;
  }
  if (!verdict.compared || generated_ == kMostGeneratedKept) return;
  const bool has_branches = !verdict.trail.branches.empty();
  if ((!has_branches && ++considered_ > kMostConsidered) || stated_values(call) > kMostStatedValues)
    return;
  const std::vector<std::uint64_t> marks =
      has_branches ? verdict.trail.branches : marks_and_traits(call);
  const std::size_t before = seen_.size();
  seen_.insert(marks.begin(), marks.end());
  // A later mode gets few cases, and should have some of its own.
  if (verdict.modes > 1) seen_.insert(std::min<std::uint64_t>(generated_ / 4, 3));
  if (seen_.size() == before) return;
  ++generated_;
  picked_.push_back({call, verdict.modes});
}

std::vector<PassedCall> PassedSample::confirmed(Examiner& examiner) {
  const std::vector<Mode>& modes = examiner.subject().modes;
  for (const Picked& one : std::exchange(picked_, {})) {
    if (!passes_again(examiner, one.call)) continue;
    PassedCall& passed = confirmed_.emplace_back(PassedCall{arguments_text(one.call)});
    for (std::size_t i = 0; i < modes.size(); ++i) {
      if ((one.modes >> i % 32 & 1) != 0) passed.modes.push_back(modes[i].name);
    }
  }
  return confirmed_;
}

}  // namespace conform
