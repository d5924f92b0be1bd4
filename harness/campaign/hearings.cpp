#include "harness/campaign/hearings.h"

#include <algorithm>

#include "harness/run/examiner.h"
#include "reports/call_text.h"

namespace conform {
namespace {

/// What an earlier call has left behind must not decide, so the unexpected is tried again afresh.
bool has_shown(Examiner& examiner, const Evidence& wanted, bool is_expected) {
  constexpr int kFreshTries = 2;
  for (int tried = 0;; ++tried) {
    const bool shows = examiner.retry(wanted) == Retrial::Shows;
    if (shows == is_expected || tried == kFreshTries) return shows;
    examiner.restart();
  }
}

Hearing hearing_of(const Witness& witness, const Pair& pair, Sides& sides) {
  const auto bound = [&](const std::string& arguments) {
    return call_from(sides.workbench().catalog(), witness.op, arguments);
  };
  const std::optional<Call> call = bound(witness.arguments);
  const Workbench& workbench = sides.workbench();
  if (!call || !workbench.has(pair.subject) || !workbench.has(pair.reference) ||
      !sides[pair.subject].covers(*call->schema) || !sides[pair.reference].covers(*call->schema))
    return {.shows = false};
  Examiner examiner(sides[pair.subject], sides[pair.reference]);
  Evidence wanted{.call = *call, .mismatch = witness.mismatch};
  if (wanted.mismatch.kind == Kind::Crash) {
    wanted.mismatch.place.culprit =
        wanted.mismatch.symptom.starts_with("the subject") ? Side::Subject : Side::Reference;
  }
  for (const std::string& earlier : witness.earlier)
    wanted.earlier.push_back(bound(earlier).value_or(*call));
  std::vector<Mode> modes = examiner.subject().modes;
  if (std::ranges::count(modes, witness.mode, &Mode::name) > 0)
    std::erase_if(modes, [&](const Mode& mode) { return mode.name != witness.mode; });
  const bool shows = std::ranges::any_of(modes, [&](const Mode& mode) {
    wanted.mode = mode;
    return witness.is_unsteady || has_shown(examiner, wanted, /*is_expected=*/true);
  });
  if (!shows) return {.shows = false};
  wanted.earlier.clear();
  // Where a kernel overruns its data, which of its calls die is chance.
  if (witness.is_unsteady || pair != witness.pair) return {};
  const auto now = witness.gives.empty() ? std::nullopt : examiner.reproduce(*call, wanted);
  for (const std::string& arguments : witness.passing) {
    const std::optional<Call> passing = bound(arguments);
    if (!passing) continue;
    wanted.call = *passing;
    if (has_shown(examiner, wanted, /*is_expected=*/false)) return {.broken = call_text(*passing)};
  }
  return {.gives_other_sizes = now && wrong_sizes(*now) != witness.gives};
}

}  // namespace

Hearing Hearings::hear(const Witness& witness, const Pair& pair) {
  std::unique_lock lock(mutex_);
  if (const auto found = heard_.find({&witness, pair}); found != heard_.end()) return found->second;
  if (is_interrupted()) return {};
  if (idle_.empty()) idle_.push_back(std::make_unique<Sides>(workbench_));
  std::unique_ptr<Sides> sides = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const Hearing hearing = hearing_of(witness, pair, *sides);
  lock.lock();
  idle_.push_back(std::move(sides));
  return is_interrupted() ? Hearing{} : heard_[{&witness, pair}] = hearing;
}

}  // namespace conform
