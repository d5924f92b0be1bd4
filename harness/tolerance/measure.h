#pragma once

#include <map>

#include "harness/campaign/check.h"
#include "harness/tolerance/errors.h"

namespace conform {

struct WorstInput {
  Call call;
  ElementError error;
};

/// The errors of one subject, overload and dtype.
struct Measurement {
  std::string op;
  std::string subject;
  DType dtype;
  Errors errors{dtype};  ///< of all calls
  std::map<std::int64_t, Errors> by_length;
  std::optional<WorstInput> worst;

  // The calls from which both sides returned:
  bool swept = false;
  std::int64_t drawn_calls = 0;
  std::int64_t grown_calls = 0;
  /// The calls that the oracle took and the subject did not, with the first one's message.
  std::int64_t unanswered_calls = 0;
  std::string why_unanswered;
};

struct Measured {
  std::vector<TaskResult> results;  ///< what is outside the oracle's bounds is a finding as ever
  std::vector<Measurement> measurements;
};

/// The tasks of `conform tolerance`. Throws InputError for a subject or dtype that cannot be
/// measured, and for a pattern of which the oracle has no overload.
std::vector<Task> plan_measurements(const std::vector<std::string>& patterns, PairChoice choice,
                                    const std::vector<DType>& dtypes, const Workbench& workbench);

/// Each task's cases and time are split among the dtypes.
Measured measure(const std::vector<Task>& tasks, const CheckSettings& settings,
                 const Workbench& workbench, const OnResult& on_result = {});

}  // namespace conform
