#include "harness/tolerance/measure.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "harness/campaign/collector.h"
#include "harness/campaign/tally.h"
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
  Meter(const Task& task, const CheckSettings& settings, Examiner& examiner, Collector& collector)
      : task_(task),
        settings_(settings),
        examiner_(examiner),
        collector_(collector),
        options_(draw_options(examiner, settings)),
        measurement_{task.schema->name, task.pair.subject, settings.dtypes.at(0)},
        choices_(random_choices(stable_hash(
            fmt::format("{} {} {}", settings.seed, measurement_.op, name(measurement_.dtype))))) {
    // A tolerance that had to cover infinities and cancellation at 65504 would suit no test.
    options_.extreme_values = false;
  }

  Measurement run(const Catalog& catalog, Tally& tally, Deadline deadline) && {
    draw_calls(catalog, tally, deadline);
    grow_reductions();
    shrink_worst();
    return std::move(measurement_);
  }

 private:
  Verdict examine(const Call& call, bool tampered) {
    Verdict verdict = examiner_.examine(call);
    for (const Evidence& evidence : verdict.evidence) collector_.add(evidence, tampered);
    if (verdict.compared) {
      const auto error = measurement_.errors.add(verdict.subject, verdict.reference);
      if (error && (!measurement_.worst || error->ulp > measurement_.worst->error.ulp)) {
        measurement_.worst = WorstInput{call, *error};
      }
    } else if (verdict.reference.returned() && measurement_.unanswered_calls++ == 0) {
      measurement_.why_unanswered = verdict.subject.message;
    }
    return verdict;
  }

  void draw_calls(const Catalog& catalog, Tally& tally, Deadline deadline) {
    const auto ask = [&](const Call& call) { return examiner_.ask_reference(call); };
    const std::vector<Call> sweep = sweeps(task_.schema, settings_.dtypes);
    Generator generator(task_.schema, catalog, options_, ask);
    generator.start_from(settings_.corpus);
    generator.lead_with(sweep);
    for (std::int64_t left = case_budget(examiner_, settings_); left > 0; --left) {
      if (must_stop(deadline) || tally.reason_to_stop()) break;
      const Drawn drawn = generator.next(*choices_);
      const std::int64_t measured_before = measurement_.errors.measured();
      const Verdict verdict = examine(drawn.call, drawn.origin > Origin::InStep);
      generator.observe(drawn, verdict.reference, verdict.subject_refused);
      tally.count(drawn.call, verdict);
      if (!verdict.compared) continue;
      if (std::ranges::count(sweep, drawn.call) > 0) {
        measurement_.swept = true;
      } else if (++measurement_.drawn_calls <= kCallsSearchedForReductions &&
                 reductions_.size() < kMostReductions &&
                 measurement_.errors.measured() > measured_before) {
        if (auto found = find_reduction(drawn.call, ask)) reductions_.push_back(*std::move(found));
      }
    }
  }

  void grow_reductions() {
    for (const std::int64_t length : kReductionLengths) {
      Errors errors(measurement_.dtype);
      for (std::size_t i = 0; wants_more(errors, i) && !reductions_.empty(); ++i) {
        if (is_interrupted()) return;
        Draw draw(*choices_, options_);
        const Call longer = reductions_[i % reductions_.size()].at_length(length);
        const Verdict verdict = examine(with_uniform_values(draw, longer), /*tampered=*/false);
        if (!verdict.compared) continue;
        ++measurement_.grown_calls;
        errors.add(verdict.subject, verdict.reference);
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

  const Task& task_;
  const CheckSettings& settings_;
  Examiner& examiner_;
  Collector& collector_;
  DrawOptions options_;
  Measurement measurement_;
  std::unique_ptr<Choices> choices_;
  std::vector<Reduction> reductions_;
};

TaskResult measure_task(const Task& task, const CheckSettings& settings, const Catalog& catalog,
                        Sides& sides, const Deadlines& deadlines,
                        std::vector<Measurement>& measurements) {
  if (task.skipped) return skipped(task, *task.skipped);
  Examiner examiner(sides[task.pair.subject], sides[task.pair.reference]);
  Collector collector(examiner, Collector::Keep::Smallest, deadlines.run);
  const Deadline& deadline = deadlines.turn;
  Tally tally(task);
  const std::int64_t dtypes = std::ssize(settings.dtypes);
  for (std::int64_t i = 0; i < dtypes; ++i) {
    CheckSettings share = settings;
    share.dtypes = {settings.dtypes[i]};
    share.cases = std::max<std::int64_t>(1, case_budget(examiner, settings) / dtypes);
    const Deadline own =
        deadline ? Clock::now() + (*deadline - Clock::now()) / (dtypes - i) : deadline;
    measurements.push_back(Meter(task, share, examiner, collector).run(catalog, tally, own));
  }
  TaskResult result{tally.summary()};
  result.findings = collector.confirmed(result.summary);
  return result;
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
