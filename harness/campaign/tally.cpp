#include "harness/campaign/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/compare/symptom.h"
#include "harness/compare/values.h"
#include "harness/edit/roles.h"
#include "harness/run/interrupt.h"

namespace conform {
namespace {

constexpr std::int64_t kMostHangs = 10;
constexpr std::int64_t kMissingInARow = 40;

std::optional<DType> main_dtype(const Call& call, const Outcome& reference) {
  for (const auto& slot : call.tensors()) {
    if (is_operand(*slot.parameter, *slot.spec)) return slot.spec->dtype;
  }
  for (const Result& result : reference.results) {
    if (const auto* tensor = std::get_if<TensorResult>(&result)) return tensor->dtype;
  }
  return std::nullopt;
}

void count_by_dtype(const Call& call, const Verdict& verdict, Reach& reach) {
  const std::optional<DType> dtype = main_dtype(call, verdict.reference);
  if (!dtype || !verdict.reference.returned()) return;
  const bool has_failed = std::ranges::any_of(verdict.evidence, [](const Evidence& one) {
    return severity(one.mismatch.kind) > Severity::Low && one.doubt.empty();
  });
  Reach::Verdicts& own = reach.verdicts[*dtype];
  ++(has_failed ? own.failed : verdict.ending() == Ending::Agreed ? own.passed : own.declined);
}

}  // namespace

void Tally::count(const Trail& trail) {
  branches_.insert(trail.branches.begin(), trail.branches.end());
  if (std::ssize(branches_) > summary_.reach.branch_count()) {
    summary_.reach.branches.emplace_back(time_running().count(), branches_.size());
  }
}

void Tally::add_reach(const Call& call, const Verdict& verdict) {
  Reach& reach = summary_.reach;
  count(verdict.trail);
  count_by_dtype(call, verdict, reach);
  if (!verdict.compared) return;
  const auto add_cell = [&](const auto& tensor) {
    Reach::Cell& cell = reach.cells[{tensor.dtype, layout_class(tensor.sizes, tensor.strides)}];
    if (cell.tensors++ == 0) cell.first_at = time_running().count();
  };
  const auto slots = call.tensors();
  for (const auto& slot : slots) add_cell(*slot.spec);
  const std::vector<Result>& results = verdict.subject.results;
  for (std::size_t i = 0; i < std::min(results.size(), verdict.reference.results.size()); ++i) {
    const auto* result = std::get_if<TensorResult>(&results[i]);
    const auto* truth = std::get_if<TensorResult>(&verdict.reference.results[i]);
    if (result == nullptr || truth == nullptr) continue;
    if (slots.empty() && truth->layout == "strided") add_cell(*truth);
    if (result->dtype != DType::Float16) continue;
    if (const auto use = closest_to_its_bound(*result, *truth))
      reach.add_half_error(use->tolerance, use->error);
  }
}

void Tally::count(const Call& call, const Verdict& verdict, bool is_given) {
  add_reach(call, verdict);
  ++summary_.cases;
  given_ += is_given ? 1 : 0;
  const bool breaks_a_check = !is_given && verdict.refusal && verdict.refusal->is_deliberate;
  summary_.valid += verdict.reference.returned() && !breaks_a_check ? 1 : 0;
  summary_.compared += verdict.compared ? 1 : 0;
  missing_ += verdict.reference.status == Status::Missing ? 1 : 0;
  if (summary_.valid == 0) note(errors_, verdict.on_validity().message);
  hangs_ += std::ranges::count_if(verdict.evidence, &Evidence::is_hang);
  Endings& endings = summary_.endings;
  switch (verdict.ending()) {
    case Ending::Agreed:
      ++endings.agreed;
      endings.metadata_only += verdict.has_no_values ? 1 : 0;
      return;
    case Ending::Mismatch:
      ++endings.mismatched;
      return;
    case Ending::Invalid:
      ++endings.invalid;
      if (is_given) note(left_out_, "the reference refuses: " + verdict.reference.message);
      return;
    case Ending::NoVerdict:
      const auto& [gap, detail] = *verdict.no_verdict;
      endings.add(*verdict.no_verdict);
      const std::string why = detail.empty() ? std::string(explanation(gap)) : detail;
      if (endings.agreed == 0 && verdict.reference.returned()) note(declines_, why);
      if (is_given) note(left_out_, why);
  }
}

void Tally::count_not_run(std::int64_t cases) {
  summary_.cases += cases;
  summary_.endings.add({Gap::NotRun, ""}, cases);
}

void Tally::void_since_mark(const NoVerdict& why) {
  marked_.add(why, summary_.endings.total() - marked_.total());
  summary_.endings = marked_;
}

std::optional<std::string> Tally::reason_to_stop() const {
  if (hangs_ >= kMostHangs) return fmt::format("stopped after {} cases hung", hangs_);
  if (missing_ >= kMissingInARow && missing_ == summary_.cases) {
    return fmt::format("{} has no kernel for it", task_.pair.reference);
  }
  return std::nullopt;
}

void Tally::note(Messages& messages, const std::string& message) const {
  Seen& seen = messages[error_symptom(message, *task_.schema)];
  if (seen.count++ == 0) seen.example = message;
}

std::string Tally::commonest(const Messages& messages) {
  return std::ranges::max_element(messages, {},
                                  [](const auto& entry) { return entry.second.count; })
      ->second.example;
}

std::string Tally::given_and_left_out() const {
  constexpr std::size_t kMostReasons = 5;
  std::vector<std::string> parts;
  std::int64_t others = 0;
  for (const auto& [symptom, seen] : left_out_) {
    if (parts.size() == kMostReasons) {
      others += seen.count;
    } else {
      parts.push_back(fmt::format("{} not compared, as {}", seen.count, seen.example));
    }
  }
  if (others > 0) parts.push_back(fmt::format("{} for other reasons", others));
  return join(parts, "; ");
}

OpSummary Tally::summary() const {
  OpSummary summary = summary_;
  summary.declined = summary.endings.without_verdict();
  summary.is_cut_short = is_interrupted() || summary.endings.no_verdict.contains(Gap::NotRun);
  if (summary.cases == 0 || (summary.got_no_turn() && summary.declined == summary.cases)) {
    summary.status = Coverage::Skipped;
    summary.reason = kNoTurn;
  } else if (!left_out_.empty() && (summary.valid > 0 || given_ == summary.cases)) {
    summary.status = summary.valid > 0 ? Coverage::Checked : Coverage::Unreached;
    summary.reason = given_and_left_out();
  } else if (summary.valid == 0) {
    summary.status = Coverage::Unreached;
    summary.reason =
        2 * missing_ > summary.cases
            ? fmt::format("{} has no kernel for dense tensors: {}", task_.pair.reference,
                          commonest(errors_))
            : fmt::format(
                  "{} accepted no case. Give it a valid call: `examples` in Python, "
                  "or with --corpus FOLDER a case file, such as `conform record "
                  "--values --corpus FOLDER -- COMMAND` stores. The commonest error: {}",
                  task_.schema->is_custom() ? "the operator" : task_.pair.reference,
                  commonest(errors_));
  } else if (const auto stopped = reason_to_stop()) {
    summary.reason = *stopped;
  } else if (summary.endings.agreed + summary.endings.mismatched == 0 && !declines_.empty()) {
    summary.reason =
        fmt::format("{} gave no verdict: {}", task_.pair.subject, commonest(declines_));
  }
  return summary;
}

}  // namespace conform
