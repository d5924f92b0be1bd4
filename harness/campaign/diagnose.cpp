#include "harness/campaign/diagnose.h"

#include "core/text.h"
#include "harness/campaign/magnify.h"
#include "harness/campaign/repeating.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/shrink/shrink.h"
#include "harness/triage/garbage.h"
#include "harness/triage/groups.h"
#include "harness/triage/ordinary.h"
#include "reports/finding_json.h"

namespace conform {
namespace {

Evidence most_ordinary(Examiner& examiner, const Finding& finding, const Evidence* seen) {
  const Evidence& minimal = finding.evidence;
  const bool is_death = finding.kind() == Kind::Crash;
  const int tries = is_death || examiner.compiles() ? 3 : 20;
  const auto show = [&](const Call& call) { return examiner.reproduce(call, minimal); };
  const auto holds = [&](const Evidence& one) {
    return !is_death || shows_every_time(examiner, one);
  };
  Evidence best = finding.ordinary();
  if (minimal.call.schema->program && examiner.compiles()) return best;
  if (minimal.intermittent || !minimal.earlier.empty() || minimal.is_hang()) return best;
  if (Evidence larger = grown(best, show, tries); larger.call != best.call && holds(larger))
    best = std::move(larger);
  examiner.terms.first_with_values = minimal.mismatch.place.result.value_or(0);
  best = magnified(std::move(best), show);
  examiner.terms.first_with_values = 0;
  const int most = seen != nullptr ? oddities_of(*seen).weight : 0;
  if (seen == nullptr || most >= oddities_of(best).weight) return best;
  std::optional<Evidence> smallest = examiner.reproduce(seen->call, *seen);
  if (!smallest) return best;
  smallest->is_given = seen->is_given;
  const auto still_ordinary = [&](const Call& call) {
    if (is_internal(*call.schema) && !keeps_ties(seen->call, call)) return false;
    if (oddities_of({call}).weight > most) return false;
    std::optional<Evidence> again = examiner.reproduce(call, *seen);
    if (!again || oddities_of(*again).weight > most) return false;
    smallest = std::move(again);
    return true;
  };
  // Most steps are refused without a call.
  if (!is_death && !examiner.compiles()) shrink(seen->call, still_ordinary, 200);
  Evidence other = grown(*smallest, show, tries);
  return holds(other) ? other : best;
}

Side side_at_fault(const Mismatch& mismatch) {
  const bool is_subject_nearer = mismatch.symptom.ends_with("where the subject is nearer");
  return mismatch.place.culprit.value_or(is_subject_nearer ? Side::Reference : Side::Subject);
}

std::string first_stage_showing(Examiner& examiner, const Evidence& evidence) {
  const std::vector<std::string>& stages = examiner.subject().stages;
  examiner.terms.is_alone = true;
  const auto shows = [&](const std::string& stage) {
    Evidence there = evidence;
    there.mode.name += " until " + stage;
    return examiner.reproduce(evidence.call, there).has_value();
  };
  const auto first = std::find_if(stages.begin(), stages.end() - 1, shows);
  examiner.terms.is_alone = false;
  return *first;
}

void trace(Examiner& examiner, Finding& finding) {
  const Evidence& evidence = finding.evidence;
  const Place& place = evidence.mismatch.place;
  const Side side = side_at_fault(evidence.mismatch);
  const bool has_stages = side == Side::Subject && !examiner.subject().stages.empty();
  const std::string stage = has_stages ? first_stage_showing(examiner, evidence) : "";
  const bool in_backward = evidence.subject.failed_in_backward ||
                           (place.result && !evidence.reference.gradient_at(*place.result).empty());
  const Json answer = examiner.inquire(
      side, evidence.call, side == Side::Subject ? evidence.mode : examiner.reference().modes[0],
      {{"kind", evidence.is_hang() ? "hang" : name(finding.kind())},
       {"result", place.result.value_or(0)},
       {"stage", stage},
       {"in_backward", in_backward}});
  if (answer.is_null()) return;
  finding.diagnosis->origin = origin_from_json(answer);
  finding.diagnosis->origin->stage = stage;
  finding.diagnosis->group = group_of(finding, answer);
}

/// A regression comes from code that has changed, wherever the wrong answer is made.
void trace_to_change(Examiner& examiner, Finding& finding) {
  const Evidence& evidence = finding.evidence;
  if (!evidence.is_regression() || !examiner.other_build || finding.kind() == Kind::Crash) return;
  const Json& changed = examiner.other_build->changed_functions;
  if (changed.empty()) return;
  std::optional<CodeOrigin>& origin = finding.diagnosis->origin;
  const Json question{{"changed", changed},
                      {"suspect", origin ? site_to_json(origin->site) : Json()}};
  Json site = examiner.inquire(Side::Subject, evidence.call, evidence.mode, question);
  if (site.is_null())
    site =
        examiner.inquire(Side::Reference, evidence.call, examiner.reference().modes[0], question);
  if (site.is_null()) return;
  if (!origin) origin = CodeOrigin{.op = finding.op()};
  origin->site = site_from_json(site);
  origin->code.clear();
  finding.diagnosis->group = digest_of(dump_json(site));
}

}  // namespace

void diagnose(Examiner& examiner, Finding& finding, const Evidence* seen) {
  const bool is_minor = severity(finding.kind()) == Severity::Low ||
                        !finding.evidence.doubt.empty() ||
                        (examiner.other_build && finding.evidence.since == Since::Existing);
  Evidence ordinary = is_minor ? finding.evidence : most_ordinary(examiner, finding, seen);
  ordinary.subject.past = ordinary.reference.past = nullptr;
  ordinary.has_backward = examiner.runs_backward(ordinary.call);
  ordinary.is_given |= finding.evidence.is_given;
  finding.garbage = garbage_reason(ordinary, finding.only_when_tampered);
  const Oddities oddities = oddities_of(ordinary);
  if (finding.garbage.empty()) finding.garbage = examiner.doubt_about_a_rounding(ordinary);
  Diagnosis& diagnosis =
      finding.diagnosis.emplace(Diagnosis{.oddities = oddities.names, .oddness = oddities.weight});
  if (ordinary.call != finding.evidence.call) diagnosis.ordinary = std::move(ordinary);
  const Side with_data = examiner.reference().answers_questions ? Side::Reference : Side::Subject;
  const Json spelling = examiner.inquire(with_data, finding.ordinary().call, {}, Json::object());
  if (spelling.is_string()) diagnosis.public_function = spelling;
  trace(examiner, finding);
  trace_to_change(examiner, finding);
}

}  // namespace conform
