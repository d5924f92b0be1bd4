#include "harness/triage/causes.h"

#include <algorithm>

#include "harness/edit/roles.h"
#include "harness/triage/complexity.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

void absorb(Finding& general, const Finding& special) {
  general.count += special.count;
  general.outline.failing.insert(special.outline.failing.begin(), special.outline.failing.end());
  general.outline.examples.insert(special.outline.examples.begin(), special.outline.examples.end());
  if (outweighs(general.evidence, special.evidence)) return;
  general.only_when_tampered &= special.only_when_tampered;
  // One case that makes sense is enough to make it a real fault.
  if (general.garbage.empty() || !special.garbage.empty() || !special.diagnosis) return;
  general.garbage.clear();
  general.diagnosis = special.diagnosis;
  general.diagnosis->ordinary = special.ordinary();
}

/// A case that passed before, that always shows, or that makes sense, is a better example than a
/// smaller one.
auto rank_as_example(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  return std::tuple(!evidence.doubt.empty(), !evidence.is_regression(),
                    evidence.intermittent.has_value(), evidence.earlier.size(),
                    finding.only_when_tampered && is_internal(*evidence.call.schema),
                    complexity(evidence.call));
}

}  // namespace

bool explains(const Finding& finding, const Evidence& evidence) {
  if (finding.op() != evidence.call.op() && !finding.evidence.call.schema->program &&
      !traits_of(evidence.call).contains(call_trait(finding.evidence.call)))
    return false;
  return finding.kind() == evidence.mismatch.kind &&
         finding.evidence.mismatch.symptom == evidence.mismatch.symptom &&
         (finding.needs.empty() || has_all(traits_of(evidence), finding.needs));
}

bool outweighs(const Evidence& one, const Evidence& other) {
  return std::pair(one.doubt.empty(), one.is_regression()) >
         std::pair(other.doubt.empty(), other.is_regression());
}

bool subsumes(const Finding& general, const Finding& special) {
  // The shrinker has shown that no one call of that program does it.
  if (general.op() != special.op() ||
      (special.evidence.call.schema->program && !general.evidence.call.schema->program))
    return false;
  // With the same needs they have one id, and the weightier case stands for it.
  if (outweighs(special.evidence, general.evidence) && general.needs != special.needs) return false;
  // The shrinker defaults arguments first and surely, so one that is left marks a cause of its own.
  // But a wrong value may need one only to narrow the bound around it.
  return explains(general, special.evidence) &&
         (general.kind() == Kind::Value || needed_arguments(general) == needed_arguments(special));
}

void merge_finding(std::vector<Finding>& findings, Finding finding) {
  for (Finding& other : findings) {
    if (!subsumes(other, finding)) continue;
    if (other.needs == finding.needs && rank_as_example(finding) < rank_as_example(other)) {
      if (outweighs(finding.evidence, other.evidence)) {
        other.diagnosis = finding.diagnosis;
        other.garbage = finding.garbage;
        other.only_when_tampered = finding.only_when_tampered;
        other.count = 0;
      }
      other.evidence = finding.evidence;
      other.outline.passing = finding.outline.passing;
      other.modes = finding.modes;
      if (!other.diagnosis) other.garbage = finding.garbage;
    }
    if (has_all({finding.needs.begin(), finding.needs.end()}, other.needs) ||
        !subsumes(finding, other)) {
      return absorb(other, finding);
    }
  }
  std::erase_if(findings, [&](const Finding& other) {
    const bool is_special_case = subsumes(finding, other);
    if (is_special_case) absorb(finding, other);
    return is_special_case;
  });
  findings.push_back(std::move(finding));
}

void merge_task(TaskResult& task, const TaskResult& later) {
  OpSummary& sum = task.summary;
  const OpSummary& more = later.summary;
  if (more.status <= sum.status || sum.op.empty()) {
    sum.status = more.status;
    sum.reason = more.reason;
  }
  sum.op = more.op;
  sum.pair = more.pair;
  sum.cases += more.cases;
  sum.valid += more.valid;
  sum.compared += more.compared;
  sum.declined += more.declined;
  sum.unconfirmed += more.unconfirmed;
  sum.endings.add(more.endings);
  sum.loaded_files.insert(more.loaded_files.begin(), more.loaded_files.end());
  sum.reach.add(more.reach);
  sum.is_cut_short = more.is_cut_short;
  add_passed(sum.passed, more.passed);
  for (const Finding& finding : more.fixed) merge_finding(sum.fixed, finding);
  for (const Finding& finding : later.findings) merge_finding(task.findings, finding);
  for (Finding& finding : task.findings) {
    if (finding.evidence.intermittent) finding.evidence.intermittent->cases = sum.cases;
  }
}

}  // namespace conform
