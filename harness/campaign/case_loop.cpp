#include "harness/campaign/case_loop.h"

#include <algorithm>

#include "core/program.h"
#include "harness/campaign/mirror.h"
#include "harness/edit/call_edits.h"

namespace conform {
namespace {

bool is_thrifty(const Case& one) { return !one.is_stored && one.drawn.origin != Origin::Given; }

bool is_on_the_baseline(const Evidence& evidence) { return evidence.since == Since::Existing; }

}  // namespace

CaseLoop::CaseLoop(const Task& task, Implementation& subject, Implementation& reference,
                   Collector::Keep keep, const Deadlines& deadlines)
    : examiner(subject, reference),
      deadlines(deadlines),
      collector(examiner, keep, this->deadlines),
      tally(task),
      task_(task) {
  examiner.terms.cutoff = deadlines.cutoff();
}

CaseLoop::CaseLoop(const Task& task, Sides& sides, Collector::Keep keep, const Deadlines& deadlines)
    : CaseLoop(task, sides[task.pair.subject], sides[task.pair.reference], keep, deadlines) {
  // The last task's findings were confirmed in them. A heap that those damaged would kill here.
  examiner.restart_sides_with_data();
  set_against_baseline(sides);
}

CaseLoop::~CaseLoop() = default;

void CaseLoop::set_against_baseline(Sides& sides) {
  if (sides.baseline() != nullptr) mirror_ = Mirror::of(task_, *this, sides);
}

std::vector<Case> CaseLoop::draw_ahead(CaseSource& source, std::int64_t done) const {
  // A share of the cases so far, so that the search learns fast at first.
  constexpr std::int64_t kCasesForEachAhead = 5;
  constexpr std::int64_t kMostAhead = 96;
  // A graph of some forty signatures costs each a fifth of what it would alone, and more no less.
  constexpr std::int64_t kCasesInAGraph = 252;
  const std::int64_t wanted = !examiner.runs_ahead() ? 1
                              : examiner.compiles()
                                  ? kCasesInAGraph
                                  : std::min(1 + done / kCasesForEachAhead, kMostAhead);
  const bool are_given = source.given_left() > 0;
  std::vector<Case> cases;
  for (std::int64_t drawn = 0; drawn < wanted && are_given == (source.given_left() > 0);) {
    std::optional<Case> one = source.next();
    if (!one) break;
    if (auto plain = examiner.fitted(one->drawn.call)) one->drawn.call = *std::move(plain);
    drawn += examiner.compiles() ? static_cast<std::int64_t>(count_of_calls(one->drawn.call)) : 1;
    cases.push_back(*std::move(one));
  }
  return cases;
}

/// The clock decides only when cases run, never which are drawn.
std::vector<OpenCase> CaseLoop::begin(std::span<const Case> cases, Seconds cost_of_one) {
  // No longer than a deadline or Ctrl-C can wait, and no more results than memory can hold.
  constexpr Seconds kLongestAhead{0.2};
  constexpr std::int64_t kMostElements = 1 << 20;
  Seconds longest = kLongestAhead;
  if (examiner.compiles()) {
    constexpr Seconds kUsualCost{0.08};
    cost_of_one = kUsualCost * count_of_calls(cases[0].drawn.call);
    const Deadline& end = deadlines.turn ? deadlines.turn : deadlines.run;
    longest = end ? Seconds(*end - Clock::now()) : Seconds::max();
  }
  std::vector<const Call*> calls;
  std::int64_t elements = 0;
  for (const Case& one : cases) {
    if (is_thrifty(one) != is_thrifty(cases[0]) || !one.earlier.empty()) break;
    calls.push_back(&one.drawn.call);
    elements += std::min(largest_tensor(one.drawn.call), kMostElements);
    if (cost_of_one * calls.size() >= longest || elements >= kMostElements) break;
  }
  set_terms(cases[0]);
  return examiner.begin(calls, is_thrifty(cases[0]));
}

void CaseLoop::run(CaseSource& source, const Observer& observe) {
  const Observer tell_all = [&](const Case& one, Verdict& verdict) {
    source.observe(one, verdict);
    if (observe) observe(one, verdict);
  };
  const auto must_end = [&](bool is_given) {
    return is_given ? must_stop(deadlines.run)
                    : must_stop(deadlines.turn) || tally.reason_to_stop().has_value();
  };
  const Clock::time_point start = Clock::now();
  for (std::int64_t done = 0; !must_end(source.given_left() > 0);) {
    const std::vector<Case> drawn = draw_ahead(source, done);
    std::span<const Case> left = drawn;
    if (left.empty()) break;
    do {
      if (!examiner.runs_ahead() || !left[0].earlier.empty()) {
        run_one(left[0], tell_all);
        left = left.subspan(1);
        ++done;
        continue;
      }
      const int spoilings = spoilings_;
      for (OpenCase& open : begin(left, Seconds(Clock::now() - start) / (done + 1))) {
        // What a spoilt process has answered is asked again.
        if (spoilings_ != spoilings || is_interrupted()) break;
        set_terms(left[0]);
        conclude(left[0], examiner.finish(left[0].drawn.call, std::move(open)), tell_all);
        left = left.subspan(1);
        ++done;
      }
    } while (!left.empty() && !must_end(left[0].is_given));
    tally.count_not_run(std::ranges::count_if(left, &Case::is_given));
  }
  tally.count_not_run(source.given_left());
}

void CaseLoop::set_terms(const Case& one) {
  examiner.terms.cutoff = deadlines.cutoff();
  examiner.terms.is_given = one.is_given;
}

void CaseLoop::run_one(const Case& one, const Observer& observe) {
  set_terms(one);
  if (!one.earlier.empty()) examiner.start_after(one.earlier, examiner.subject().modes[0]);
  Verdict verdict = examiner.examine(one.drawn.call, is_thrifty(one));
  for (Evidence& evidence : verdict.evidence) evidence.earlier = one.earlier;
  conclude(one, std::move(verdict), observe);
}

void CaseLoop::run_again(const Case& one, const Observer& observe) {
  set_terms(one);
  Verdict verdict = examiner.examine(one.drawn.call);
  observe(one, verdict);
  tally.count(verdict.trail);
}

void CaseLoop::conclude(const Case& one, Verdict verdict, const Observer& observe) {
  if (one.is_given && verdict.no_verdict && verdict.no_verdict->gap == Gap::OutOfTime)
    verdict.no_verdict->gap = Gap::NotRun;
  passed_.consider(one, verdict);
  if (mirror_ && !task_.seeks_only_regressions) mirror_->consider(one, verdict);
  for (Evidence& evidence : verdict.evidence) evidence.since = examiner.since_of(evidence);
  if (task_.seeks_only_regressions && std::erase_if(verdict.evidence, is_on_the_baseline) > 0)
    verdict.no_verdict = {Gap::Spared, "the baseline fails in the same way"};
  if (one.is_given && verdict.reference.returned()) collector.note_example();
  if (observe) observe(one, verdict);
  examiner.terms.is_given = false;
  for (Evidence& evidence : verdict.evidence) evidence.is_given = one.is_given;
  std::erase_if(verdict.evidence, [&](const Evidence& evidence) {
    const auto gap = collector.add(evidence, one.drawn.origin > Origin::InStep);
    if (gap) verdict.no_verdict = gap;
    return gap.has_value();
  });
  if (one.earlier.empty() && !task_.seeks_only_regressions)
    collector.note_what_it_lacks(one.drawn.call, verdict);
  for (Evidence& death : examiner.take_deaths_aside()) {
    // An `out=` form is drawn by way of its sibling, whose deaths are its own task's to find.
    if (death.call.op() != task_.schema->name) continue;
    if (task_.seeks_only_regressions && examiner.since_of(death) == Since::Existing) continue;
    death.doubt = examiner.doubt_about(death);
    collector.add_death_aside(death);
  }
  if (refused_in_a_row_ == 0 && verdict.reference.refused()) tally.mark();
  tally.count(one.drawn.call, verdict, one.is_given);
  refused_in_a_row_ = verdict.reference.refused() ? refused_in_a_row_ + 1 : 0;
  if (!canary_ && verdict.reference.returned() && examiner.reference().keeps_state &&
      !has_empty_tensor(one.drawn.call) && has_defined_values(*task_.schema))
    canary_ = one.drawn.call;
  if (canary_ && refused_in_a_row_ >= refusals_before_canary_) {
    if (has_gone_bad()) tally.void_since_mark({Gap::BadWorker, verdict.reference.message});
    refused_in_a_row_ = 0;
  }
}

/// A call can leave a process refusing all others, which would pass for their being invalid.
bool CaseLoop::has_gone_bad() {
  if (!examiner.ask_reference(*canary_).refused()) return false;
  examiner.restart();
  ++spoilings_;
  refusals_before_canary_ = 1;
  const bool is_sound_again = examiner.ask_reference(*canary_).returned();
  examiner.restart();
  return is_sound_again;
}

TaskResult CaseLoop::result() {
  examiner.terms.cutoff = deadlines.cutoff();
  TaskResult result{tally.summary()};
  result.summary.passed = passed_.confirmed(examiner);
  if (mirror_) result.summary.fixed = mirror_->fixed();
  result.findings = collector.confirmed(result.summary);
  loaded_files_.merge(examiner.take_loaded_files());
  result.summary.loaded_files = loaded_files_;
  return result;
}

}  // namespace conform
