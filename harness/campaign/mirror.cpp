#include "harness/campaign/mirror.h"

#include <algorithm>

namespace conform {

std::unique_ptr<Mirror> Mirror::of(const Task& task, CaseLoop& own, Sides& sides) {
  Sides& baseline = *sides.baseline();
  const SchemaPtr schema = baseline.workbench().catalog().find(task.schema->name);
  if (!schema || !baseline[task.pair.subject].covers(*schema) ||
      !baseline[task.pair.reference].covers(*schema))
    return nullptr;
  auto mirror = std::make_unique<Mirror>(Task{schema, task.pair}, own, baseline);
  Examiner& there = mirror->loop_.examiner;
  own.examiner.other_build.emplace(there, baseline.workbench().catalog(),
                                   sides.workbench().changed_functions);
  there.other_build.emplace(own.examiner, sides.workbench().catalog(),
                            baseline.workbench().changed_functions);
  return mirror;
}

Mirror::Mirror(Task task, CaseLoop& own, Sides& baseline)
    : task_(std::move(task)),
      catalog_(baseline.workbench().catalog()),
      loop_(task_, baseline, own.collector.keeps(), own.deadlines) {}

void Mirror::consider(const Case& one, const Verdict& verdict) {
  constexpr std::int64_t kCasesAtOnce = 252;
  const auto is_serious = [](const Evidence& evidence) {
    return severity(evidence.mismatch.kind) > Severity::Low;
  };
  if (std::ranges::any_of(verdict.evidence, is_serious)) return;
  const std::optional<Call> call = rebound(one.drawn.call, catalog_);
  if (!call) return;
  waiting_.add(Case{{*call, one.drawn.origin}});
  if (waiting_.given_left() >= kCasesAtOnce) catch_up();
}

void Mirror::catch_up() {
  loop_.run(waiting_, [](const Case& /*one*/, Verdict& verdict) {
    std::erase_if(verdict.evidence, std::not_fn(&Evidence::is_regression));
  });
  waiting_ = {};
}

std::vector<Finding> Mirror::fixed() {
  catch_up();
  OpSummary unused;
  std::vector<Finding> findings = loop_.collector.confirmed(unused);
  std::erase_if(findings, [](const Finding& one) { return !one.evidence.is_regression(); });
  for (Finding& finding : findings) finding.evidence.since.reset();
  return findings;
}

}  // namespace conform
