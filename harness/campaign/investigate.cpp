#include "harness/campaign/investigate.h"

#include "harness/edit/call_edits.h"
#include "harness/shrink/programs.h"
#include "harness/shrink/shrink.h"

namespace conform {
namespace {

// How many new signatures a shrink may try on a side that compiles, by the finding's severity.
constexpr std::size_t kCompilations[] = {0, 5, 14};
constexpr std::size_t kCheapCompilations[] = {8, 25, 60};
constexpr std::size_t kExports = 30;

/// A try at a hang costs time, and one at a crash or after earlier calls a process. Low findings
/// are many, and programs slow.
int shrink_budget(const Evidence& evidence) {
  // What a baseline has too fails no run, and below high severity its id needs no shrink.
  const bool is_old =
      evidence.since == Since::Existing && severity(evidence.mismatch.kind) != Severity::High;
  if (evidence.is_hang() || is_old) return 12;
  if (evidence.mismatch.kind == Kind::Crash || !evidence.earlier.empty()) return 30;
  constexpr int kBySeverity[] = {60, 200, 600};
  if (!evidence.doubt.empty()) return kBySeverity[0];
  if (evidence.call.schema->program) return 120;
  return kBySeverity[static_cast<int>(severity(evidence.mismatch.kind))];
}

/// A mismatch that one call shows alone is that call's finding.
std::optional<Evidence> shown_by(Examiner& examiner, const Call& call, const Evidence& of_program,
                                 std::initializer_list<Kind> kinds) {
  for (Evidence& evidence : examiner.examine_in(call, of_program.mode).evidence) {
    if (std::ranges::count(kinds, evidence.mismatch.kind) == 0) continue;
    evidence.since = of_program.since;
    evidence.doubt = of_program.doubt;
    return std::move(evidence);
  }
  return std::nullopt;
}

auto on_reference(Examiner& examiner) {
  return [&examiner](const Call& call) {
    return examiner.ask(Side::Reference, call, examiner.reference().modes[0]);
  };
}

}  // namespace

std::optional<Evidence> cause_upstream(Examiner& examiner, const Evidence& of_program) {
  const Program program = program_of(of_program.call);
  const auto is_input = [](const std::string& name) { return Named::parse(name).value().is_input; };
  for (std::size_t i = 0; i + 1 < program.calls.size(); ++i) {
    if (!std::ranges::all_of(uses_of(program.calls[i]), is_input)) continue;
    const Call call = only_call({program.inputs, {program.calls[i]}, {}});
    std::optional<Evidence> alone = shown_by(examiner, call, of_program, {Kind::Size, Kind::DType});
    std::optional<Program> rest =
        alone ? with_results_given(program, i, on_reference(examiner)) : std::nullopt;
    if (rest) rest->prune();
    if (rest && !rest->calls.empty() &&
        !examiner.reproduce(as_call(*rest, of_program.call.op()), of_program))
      return alone;
  }
  return std::nullopt;
}

Shrunk smallest_showing(Examiner& examiner, const Evidence& evidence, bool keeps_sense,
                        Deadline end) {
  std::vector<Call> agreed;
  const auto as_final = [&](Evidence smallest) {
    if (evidence.call.schema->program && !smallest.call.schema->program)
      return smallest_showing(examiner, smallest, keeps_sense, end);
    constexpr std::ptrdiff_t kMostPassing = 4;
    const auto first = agreed.end() - std::min(std::ssize(agreed), kMostPassing);
    return Shrunk{std::move(smallest), {first, agreed.end()}};
  };
  const auto shrunk = [&](const Evidence& start, std::size_t compilations) {
    Evidence smallest = start;
    const bool is_program = start.call.schema->program != nullptr;
    const std::size_t most_compilations =
        examiner.compilations() + compilations + (is_program ? 3 * count_of_calls(start.call) : 0);
    const bool keeps_passing =
        start.mode.name == evidence.mode.name && severity(start.mismatch.kind) > Severity::Low;
    const auto still_fails = [&](const Call& call) {
      if (examiner.compilations() >= most_compilations && examiner.would_compile(call))
        return false;
      if (must_stop(end) || (keeps_sense && !is_program && !keeps_ties(start.call, call)))
        return false;
      auto again = examiner.reproduce(call, start, keeps_passing ? &agreed : nullptr);
      if (!again) return false;
      smallest = *std::move(again);
      return true;
    };
    const auto run = on_reference(examiner);
    if (is_program && count_of_calls(shrink_program(start.call, still_fails, run)) == 1) {
      const Call call = only_call(program_of(smallest.call));
      if (auto alone = shown_by(examiner, call, smallest, {smallest.mismatch.kind}))
        return *std::move(alone);
    }
    shrink(Call(smallest.call), still_fails, shrink_budget(start));
    return smallest;
  };
  const Severity weight = severity(evidence.mismatch.kind);
  for (const Mode& mode : examiner.subject().cheaper_modes) {
    Evidence wanted = evidence;
    wanted.mode = mode;
    const std::optional<Evidence> there = examiner.reproduce(evidence.call, wanted);
    if (!there) continue;
    Evidence smallest = shrunk(*there, kCheapCompilations[static_cast<int>(weight)]);
    smallest.mode = evidence.mode;
    if (auto in_full = examiner.reproduce(smallest.call, smallest))
      return as_final(*std::move(in_full));
  }
  return as_final(shrunk(
      evidence, examiner.has_storage() ? kCompilations[static_cast<int>(weight)] : kExports));
}

}  // namespace conform
