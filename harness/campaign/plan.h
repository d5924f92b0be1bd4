#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"
#include "harness/campaign/workbench.h"

namespace conform {

/// The overloads that --op patterns name, sorted. A pattern that names none is an InputError.
std::vector<SchemaPtr> select_overloads(const std::vector<std::string>& patterns,
                                        const Catalog& catalog);

/// --subject and --reference.
struct PairChoice {
  std::vector<std::string> subjects;
  std::optional<std::string> reference;

  /// Whether any of its pairs could have PyTorch on a side.
  bool may_need_torch() const;
};

/// One overload, checked on one pair.
struct Task {
  SchemaPtr schema;
  Pair pair;
  std::optional<std::string> skipped;  ///< why it is not run
};

/// A task for each pair that was asked for, or for each default pair that has the overload.
std::vector<Task> plan_tasks(const std::vector<SchemaPtr>& overloads, const PairChoice& choice,
                             const Workbench& workbench);

}  // namespace conform
