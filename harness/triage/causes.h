#pragma once

#include <vector>

#include "core/run_results.h"

// When two findings of one overload and pair are the same (docs/known-lists.md).

namespace conform {

/// The evidence has the finding's kind and symptom, and all that it needs.
bool explains(const Finding& finding, const Evidence& evidence);

/// `special` is no more than a case of `general`.
bool subsumes(const Finding& general, const Finding& special);

/// Counts the finding under one that subsumes it, or puts it in the place of those that it
/// subsumes.
void merge_finding(std::vector<Finding>& findings, Finding finding);

/// Adds further work on the same overload and pair.
void merge_task(TaskResult& task, const TaskResult& later);

}  // namespace conform
