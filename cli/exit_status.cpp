#include "cli/exit_status.h"

#include <algorithm>

#include "core/error.h"
#include "reports/digest.h"

namespace conform {

ExitStatus exit_status(const RunResults& run, Severity fail_on) {
  const auto fails = [&](const Finding& finding) {
    return standing_of(finding, fail_on) == Standing::Failing;
  };
  if (std::ranges::any_of(run.findings, fails)) return kFound;
  if (!run.complete) throw InputError("a part of the run is missing");
  const auto compared = [](const OpSummary& op) { return op.compared > 0; };
  if (!run.findings.empty() || std::ranges::any_of(run.ops, compared)) return kClean;
  const auto explained =
      std::ranges::find_if(run.ops, [](const OpSummary& op) { return !op.reason.empty(); });
  throw InputError(
      "no case was compared, and nothing was found{}",
      explained == run.ops.end() ? "" : fmt::format(": {}: {}", explained->op, explained->reason));
}

}  // namespace conform
