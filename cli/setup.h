#pragma once

#include "cli/session.h"
#include "harness/campaign/case_store.h"

// What the commands do before they run a case. Each function throws InputError.

namespace conform {

/// `choices` are the pairs that will be run.
void set_up_torch(const Options& options, const std::vector<PairChoice>& choices,
                  Workbench& workbench);

/// The list that --known names, else the bundled one.
KnownList known_list(const Options& options);

/// Starts PyTorch if one of the pairs may need it, and reads --known and --against.
std::unique_ptr<Session> start_session(const Options& options,
                                       const std::vector<PairChoice>& choices,
                                       Workbench& workbench);

/// The first stage of a run with --against or --known, in up to half of its time.
void replay_against(const Options& options, const std::vector<Task>& tasks,
                    const Workbench& workbench, Session& session);

/// Those of the cases that record no finding, and so are meant to pass, for `Judge::set_examples`.
std::set<std::string> examples_among(const std::vector<StoredCase>& cases, const Catalog& catalog);

/// What a command that generates cases is to do.
struct Campaign {
  Campaign(const Options& options, Workbench& workbench);

  /// With the time that is left of --time.
  CheckSettings settings() const;

  const Options& options;
  Workbench& workbench;
  std::unique_ptr<Session> session;
  std::vector<Call> corpus;
  std::vector<SchemaPtr> named_overloads;  ///< those of all shards
  std::vector<Task> tasks;
  /// A digest of all that decides the results.
  std::string key;
};

/// Earlier results may be a stranger's. What is left out counts as unchecked, and not as fixed.
TaskResults safe_to_run(TaskResults earlier, const std::string& source, Session& session);

/// The corpus that fuzzing adds to.
std::string kept_corpus(const Options& options);

/// Several runs as one. It is incomplete if one of them is, or if a shard is missing.
RunResults merged_results(const std::vector<std::string>& folders);

}  // namespace conform
