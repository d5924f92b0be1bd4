#pragma once

#include <vector>

#include "core/run_results.h"

// When two findings of one overload and pair are the same (docs/known-lists.md).

namespace conform {

/// The evidence has the finding's kind and symptom, and all that it needs.
bool explains(const Finding& finding, const Evidence& evidence);

/// Of two cases of one cause: the first is on a valid call and the second may not be, or else the
/// first is a regression and the second is not. It is then never counted under the second.
bool outweighs(const Evidence& one, const Evidence& other);

/// `special` is no more than a case of `general`.
bool subsumes(const Finding& general, const Finding& special);

/// Counts the finding under one that subsumes it, or puts it in the place of those that it
/// subsumes.
void merge_finding(std::vector<Finding>& findings, Finding finding);

/// Adds further work on the same overload and pair.
void merge_task(TaskResult& task, const TaskResult& later);

}  // namespace conform
