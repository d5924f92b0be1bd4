#include "harness/tolerance/measure.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/case_loop.h"
#include "harness/edit/call_edits.h"
#include "harness/generate/generator.h"
#include "harness/generate/sweep.h"
#include "harness/run/interrupt.h"
#include "harness/shrink/shrink.h"
#include "harness/tolerance/growth.h"

namespace conform {
namespace {

constexpr std::size_t kMostReductions = 8;
constexpr std::int64_t kCallsSearchedForReductions = 200;
constexpr int kShrinkTries = 100;

/// Calls with few results are repeated more often.
bool wants_more(const Errors& errors, std::size_t calls) {
  return calls < 32 || (calls < 128 && errors.measured() < 1000);
}

/// Drawn values are often round numbers, whose sums are exact at any length.
Call with_uniform_values(Draw& draw, Call call) {
  for (const auto& slot : call.tensors()) {
    if (!is_floating(slot.spec->dtype)) continue;
    slot.spec->data = draw.tensor_between(slot.spec->dtype, slot.spec->sizes, -4, 4).data;
  }
  return call;
}

/// Measures one dtype of one task.
class Meter {
 public:
  Meter(const Task& task, const CheckSettings& settings, const Catalog& catalog, CaseLoop& loop)
      : loop_(loop),
        examiner_(loop.examiner),
        options_(without_extremes(draw_options(task, examiner_, settings))),
        measurement_{task.schema->name, task.pair.subject, settings.dtypes.at(0)},
        sweep_(sweeps(task.schema, settings.dtypes)),
        cases_(task.schema, catalog, options_, examiner_, settings.corpus,
               stable_hash(fmt::format("{} {} {}", settings.seed, measurement_.op,
                                       name(measurement_.dtype))),
               case_budget(task, examiner_, settings)) {
    cases_.generator().lead_with(sweep_);
  }

  Measurement run() && {
    loop_.run(cases_,
              [&](const Case& one, Verdict& verdict) { take_drawn(one.drawn.call, verdict); });
    grow_reductions();
    shrink_worst();
    return std::move(measurement_);
  }

 private:
  /// A tolerance that had to cover infinities and cancellation at 65504 would suit no test.
  static DrawOptions without_extremes(DrawOptions options) {
    options.extreme_values = false;
    return options;
  }

  void take(const Call& call, const Verdict& verdict) {
    if (verdict.compared) {
      const auto error = measurement_.errors.add(verdict.subject, verdict.reference);
      if (error && (!measurement_.worst || error->ulp > measurement_.worst->error.ulp)) {
        measurement_.worst = WorstInput{call, *error};
      }
    } else if (verdict.reference.returned() && measurement_.unanswered_calls++ == 0) {
      measurement_.why_unanswered = verdict.subject.message;
    }
  }

  void take_drawn(const Call& call, const Verdict& verdict) {
    const std::int64_t measured_before = measurement_.errors.measured();
    take(call, verdict);
    if (!verdict.compared) return;
    if (std::ranges::count(sweep_, call) > 0) {
      measurement_.swept = true;
    } else if (++measurement_.drawn_calls <= kCallsSearchedForReductions &&
               reductions_.size() < kMostReductions &&
               measurement_.errors.measured() > measured_before) {
      const auto ask = [&](const Call& one) { return examiner_.ask_reference(one); };
      if (auto found = find_reduction(call, ask)) reductions_.push_back(*std::move(found));
    }
  }

  void grow_reductions() {
    for (const std::int64_t length : kReductionLengths) {
      Errors errors(measurement_.dtype);
      for (std::size_t i = 0; wants_more(errors, i) && !reductions_.empty(); ++i) {
        if (must_stop(loop_.deadlines.run)) return;
        Draw draw(cases_.choices(), options_);
        const Call longer = reductions_[i % reductions_.size()].at_length(length);
        const auto take_grown = [&](const Case& one, Verdict& verdict) {
          take(one.drawn.call, verdict);
          measurement_.grown_calls += verdict.compared ? 1 : 0;
          if (verdict.compared) errors.add(verdict.subject, verdict.reference);
        };
        loop_.run_one({{with_uniform_values(draw, longer), Origin::Given}}, take_grown);
      }
      if (errors.measured() > 0) measurement_.by_length.emplace(length, std::move(errors));
    }
  }

  void shrink_worst() {
    if (!measurement_.worst) return;
    WorstInput& worst = *measurement_.worst;
    const auto errs_alike = [&](const Call& call) {
      const Verdict verdict = is_interrupted() ? Verdict{} : examiner_.examine(call);
      const auto error = Errors(measurement_.dtype).add(verdict.subject, verdict.reference);
      if (!error || error->ulp != worst.error.ulp) return false;
      worst = {call, *error};
      return true;
    };
    // In a sweep the element's place is known, which saves a search. Its neighbours may be needed
    // to keep the kernel in its vector loop.
    const std::int64_t size = largest_tensor(worst.call);
    for (const std::int64_t length : {1, 64}) {
      const std::int64_t start = worst.error.element / length * length;
      if (start + length > size || !measurement_.swept) break;
      if (errs_alike(with_axis_narrowed(worst.call, {0}, size, start, length))) break;
    }
    shrink(Call(worst.call), errs_alike, examiner_.compiles() ? kShrinkTries / 5 : kShrinkTries);
  }

  CaseLoop& loop_;
  Examiner& examiner_;
  DrawOptions options_;
  Measurement measurement_;
  std::vector<Call> sweep_;
  GeneratedCases cases_;
  std::vector<Reduction> reductions_;
};

TaskResult measure_task(const Task& task, const CheckSettings& settings, const Catalog& catalog,
                        Sides& sides, const Deadlines& deadlines,
                        std::vector<Measurement>& measurements) {
  if (task.skipped) return skipped(task, *task.skipped);
  CaseLoop loop(task, sides, Collector::Keep::Smallest, deadlines);
  const Deadline& deadline = deadlines.turn;
  const std::int64_t dtypes = std::ssize(settings.dtypes);
  for (std::int64_t i = 0; i < dtypes; ++i) {
    CheckSettings share = settings;
    share.dtypes = {settings.dtypes[i]};
    share.cases = std::max<std::int64_t>(1, case_budget(task, loop.examiner, settings) / dtypes);
    if (deadline) loop.deadlines.turn = Clock::now() + (*deadline - Clock::now()) / (dtypes - i);
    measurements.push_back(Meter(task, share, catalog, loop).run());
  }
  return loop.result();
}

void require_measurable(const PairChoice& choice, const std::vector<DType>& dtypes) {
  if (choice.reference != "oracle") {
    throw InputError("errors are measured against the oracle, not --reference {}",
                     *choice.reference);
  }
  for (const DType dtype : dtypes) {
    if (dtype != DType::Float16 && dtype != DType::BFloat16 && dtype != DType::Float32) {
      throw InputError("--dtype {}: only float16, bfloat16 and float32 can be measured",
                       name(dtype));
    }
  }
}

}  // namespace

std::vector<Task> plan_measurements(const std::vector<std::string>& patterns, PairChoice choice,
                                    const std::vector<DType>& dtypes, const Workbench& workbench) {
  choice.reference = choice.reference.value_or("oracle");
  require_measurable(choice, dtypes);
  const auto oracle = workbench.make("oracle");
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(select_overloads({pattern}, workbench.catalog()),
                             [&](const SchemaPtr& schema) { return oracle->covers(*schema); })) {
      throw InputError(
          "the oracle does not have '{}', so there is no true value to measure against "
          "('conform list' shows what it has)",
          pattern);
    }
  }
  for (const std::string& subject : choice.subjects) {
    if (!workbench.make(subject)->capabilities().holds_data) {
      throw InputError("{} computes no values, so it has no error to measure", subject);
    }
  }
  Sides sides(workbench);
  return plan_tasks(select_overloads(patterns, workbench.catalog()), choice, sides);
}

Measured measure(const std::vector<Task>& tasks, const CheckSettings& settings,
                 const Workbench& workbench, const OnResult& on_result) {
  std::vector<std::vector<Measurement>> by_task(tasks.size());
  Measured measured{run_tasks(tasks, settings, workbench, on_result,
                              [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
                                return measure_task(tasks[index], settings, workbench.catalog(),
                                                    sides, deadlines, by_task[index]);
                              })};
  for (std::vector<Measurement>& own : by_task) {
    std::ranges::move(own, std::back_inserter(measured.measurements));
  }
  return measured;
}

}  // namespace conform
