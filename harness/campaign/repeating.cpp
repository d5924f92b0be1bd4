#include "harness/campaign/repeating.h"

#include <algorithm>

#include "core/case_file.h"
#include "core/passed_call.h"
#include "harness/run/past.h"
#include "harness/shrink/shrink.h"

namespace conform {
namespace {

/// Whether an overrun kills depends on the heap, and a repro should not be a matter of luck.
constexpr int kTriesToBeSure = 4;
constexpr int kTriesForARate = 10;
constexpr int kMostTriesWithEarlierCalls = 40;

std::optional<Evidence> shown_afresh(Examiner& examiner, const Evidence& evidence) {
  examiner.restart();
  examiner.terms.is_alone = true;
  std::optional<Evidence> shown = examiner.reproduce(evidence.call, evidence);
  examiner.terms.is_alone = false;
  return shown;
}

std::vector<Call> calls_before(const Evidence& evidence) {
  const bool is_the_subjects =
      evidence.mismatch.place.culprit == Side::Subject || !evidence.reference.past;
  std::vector<Call> calls;
  for (const Past* past = (is_the_subjects ? evidence.subject : evidence.reference).past.get();
       past != nullptr; past = past->before.get()) {
    if (past->call.op() == evidence.call.op() && !past->call.schema->program)
      calls.push_back(past->call);
  }
  std::ranges::reverse(calls);
  return calls;
}

/// The same machine code can end otherwise only through memory that is not its own.
bool differs_by_luck(Examiner& examiner, const Evidence& evidence, Side side) {
  const Examiner::OtherBuild& build = examiner.other_build.value();
  const Call call = rebound(evidence.call, build.catalog).value_or(evidence.call);
  const Json libraries = build.examiner.inquire(side, call, {}, {{"libraries", true}});
  if (libraries.is_null() ||
      examiner.inquire(side, evidence.call, {}, {{"same_kernel_as", libraries}}) != true)
    return false;
  const bool is_subject = side == Side::Subject;
  const Outcome there =
      build.examiner.ask(side, call, is_subject ? evidence.mode : examiner.reference().modes[0]);
  return outcome_to_json(there) !=
         outcome_to_json(is_subject ? evidence.subject : evidence.reference);
}

}  // namespace

bool shows_every_time(Examiner& examiner, const Evidence& evidence) {
  for (int left = evidence.is_hang() || examiner.compiles() ? 1 : kTriesToBeSure; left > 0;
       --left) {
    if (!shown_afresh(examiner, evidence)) return false;
  }
  return true;
}

std::optional<Evidence> with_earlier_calls(Examiner& examiner, const Evidence& evidence) {
  Evidence best = evidence;
  int tries = 0;
  const auto shows_after = [&](std::vector<Call> earlier) {
    if (earlier.empty() || ++tries > kMostTriesWithEarlierCalls) return false;
    Evidence wanted = evidence;
    wanted.earlier = std::move(earlier);
    const std::optional<Evidence> shown = shown_afresh(examiner, wanted);
    if (shown) best = *shown;
    return shown.has_value();
  };
  if (examiner.compiles() || evidence.call.schema->program || !shows_after(calls_before(evidence)))
    return std::nullopt;
  // Leaves out ever smaller runs of calls.
  for (std::size_t run = std::bit_ceil(best.earlier.size()) / 2; run > 0; run /= 2) {
    for (std::size_t start = 0; start < best.earlier.size();) {
      std::vector<Call> fewer = best.earlier;
      fewer.erase(fewer.begin() + start, fewer.begin() + std::min(start + run, fewer.size()));
      if (!shows_after(std::move(fewer))) start += run;
    }
  }
  if (best.earlier.size() > kMostEarlierCalls || !shows_every_time(examiner, best))
    return std::nullopt;
  for (std::size_t i = 0; i < best.earlier.size(); ++i) {
    tries = 0;
    const auto still_shows = [&](const Call& simpler) {
      std::vector<Call> earlier = best.earlier;
      earlier[i] = simpler;
      return shows_after(std::move(earlier));
    };
    shrink(Call(best.earlier[i]), still_shows, kMostTriesWithEarlierCalls / 2);
  }
  return best;
}

std::optional<Since> settled_since(Examiner& examiner, const Evidence& evidence) {
  constexpr int kCallsForADeath = 25;
  const bool needs_luck = evidence.intermittent.has_value();
  if (!examiner.other_build) return needs_luck && evidence.since ? Since::Flaky : evidence.since;
  if (needs_luck) return Since::Flaky;
  const std::optional<Since> since = examiner.since_of(evidence);
  if (since != Since::Regressed) return since;
  const Kind kind = evidence.mismatch.kind;
  if (kind != Kind::Crash && kind != Kind::Value) return since;
  Examiner& other = examiner.other_build->examiner;
  const bool is_death = kind == Kind::Crash && !evidence.is_hang();
  for (int process = examiner.compiles() ? 1 : kTriesToBeSure; process > 0; --process) {
    other.restart();
    for (int left = is_death && evidence.earlier.empty() ? kCallsForADeath : 1; left > 0; --left) {
      if (examiner.since_of(evidence) != Since::Regressed) return Since::Flaky;
    }
  }
  // Which calls an overrun kills depends on addresses, which differ between interpreters.
  const bool is_luck = (is_death && other.has_died(*evidence.mismatch.place.culprit)) ||
                       differs_by_luck(examiner, evidence, Side::Reference) ||
                       differs_by_luck(examiner, evidence, Side::Subject);
  return is_luck ? Since::Flaky : since;
}

Evidence as_intermittent(Examiner& examiner, Evidence evidence) {
  Recurrence recurrence;
  const int tries = evidence.is_hang() || examiner.compiles() ? 1 : kTriesForARate;
  for (; recurrence.reruns < tries && !must_stop(examiner.terms.cutoff); ++recurrence.reruns)
    recurrence.shown += shown_afresh(examiner, evidence) ? 1 : 0;
  evidence.intermittent = recurrence;
  return evidence;
}

}  // namespace conform
