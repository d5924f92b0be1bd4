#include "cli/exit_status.h"

#include <algorithm>

#include "core/error.h"
#include "reports/digest.h"
#include "reports/unchecked.h"

namespace conform {

ExitStatus exit_status(const RunResults& run, Severity fail_on) {
  const auto fails = [&](const Finding& finding) {
    return standing_of(finding, fail_on) == Standing::Failing;
  };
  if (const auto error = worker_error(run))
    throw InputError("an exception in conform's own worker, at {}", *error);
  if (std::ranges::any_of(run.findings, fails)) return kFound;
  if (!run.complete) throw InputError("a part of the run is missing");
  if (has_any_verdict(run)) return kClean;
  const auto explained =
      std::ranges::find_if(run.ops, [](const OpSummary& op) { return !op.reason.empty(); });
  throw InputError(
      "no case was compared, and nothing was found{}",
      explained == run.ops.end() ? "" : fmt::format(": {}: {}", explained->op, explained->reason));
}

}  // namespace conform
