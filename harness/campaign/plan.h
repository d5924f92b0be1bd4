#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run_results.h"
#include "harness/campaign/workbench.h"

namespace conform {

/// The overloads that --op patterns name, sorted. A pattern that names none is an InputError.
std::vector<SchemaPtr> select_overloads(const std::vector<std::string>& patterns,
                                        const Catalog& catalog);

/// As far as can be told before PyTorch has started.
bool names_only_aten(const std::vector<std::string>& patterns);

/// Those that are named in the text of an `@FILE`, whose path errors name.
std::set<std::string> listed_overloads(std::string_view text, const std::string& path,
                                       const Catalog& catalog);

/// --subject and --reference.
struct PairChoice {
  std::vector<std::string> subjects;
  std::optional<std::string> reference;
  bool may_be_custom = false;  ///< an operator that it is for

  /// Whether torch-aot may be among its pairs by default.
  bool may_be_compiled() const {
    return may_be_custom && subjects.empty() && reference.value_or("torch-cpu") == "torch-cpu";
  }
  /// Whether any of its pairs could have a side that is in C++, or one that is not.
  bool has_side(bool native, const Workbench& workbench) const;
};

/// The reference of a subject that is named alone.
std::string usual_reference(const std::string& subject, const Workbench& workbench);

/// One overload, checked on one pair.
struct Task {
  SchemaPtr schema;
  Pair pair;
  std::optional<std::string> skipped;  ///< why it is not run
  /// Of the sides' usual cases, where neither --cases nor --time is given.
  double share_of_usual = 1;
  /// What the baseline has too is then no finding, and its own findings are not looked for.
  bool seeks_only_regressions = false;
};

inline TaskKey key_of(const Task& task) { return {task.schema->name, task.pair}; }

/// Every `shard.count`-th overload, so that each shard gets its part of the slow ones.
std::vector<SchemaPtr> overloads_of(const Shard& shard, const std::vector<SchemaPtr>& overloads);

/// A task for each pair that was asked for, or for each default pair that has the overload.
std::vector<Task> plan_tasks(const std::vector<SchemaPtr>& overloads, const PairChoice& choice,
                             Sides& sides);

}  // namespace conform
