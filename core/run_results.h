#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/file_stamps.h"
#include "core/finding.h"
#include "core/passed_call.h"
#include "core/reach.h"

namespace conform {

enum class Coverage {
  Checked,    ///< the reference accepted a case
  Unreached,  ///< it accepted none
  Skipped,
};

/// What was done for one overload and pair.
struct OpSummary {
  std::string op;
  Pair pair;
  Coverage status = Coverage::Checked;
  std::string reason;  ///< unless checked; else why it stopped early or compared nothing
  std::int64_t cases = 0;
  std::int64_t valid = 0;        ///< the reference returned
  std::int64_t compared = 0;     ///< both sides returned
  std::int64_t declined = 0;     ///< those without a verdict
  std::int64_t unconfirmed = 0;  ///< mismatches that a fresh process did not show again
  Reach reach;
  bool is_cut_short = false;  ///< by an interruption, so a resumed run makes it again
  /// They add up to `cases`, unless some come from a release that did not count them.
  Endings endings;
  FileStamps loaded_files;  ///< by its calls, after the run's start
  /// A small and varied set, for a later run to replay.
  std::vector<PassedCall> passed;
  /// Findings of the baseline or of an earlier run, whose own cases ran here and passed.
  std::vector<Finding> fixed;

  /// It was due, and the time ended before any case had a verdict, or before a case that was given.
  bool got_no_turn() const;
};

inline constexpr std::string_view kNoTurn = "the run ended before its turn";

struct TaskResult {
  OpSummary summary;
  std::vector<Finding> findings;
};

/// An overload and a pair.
using TaskKey = std::pair<std::string, Pair>;
using TaskResults = std::map<TaskKey, TaskResult>;

inline TaskKey key_of(const OpSummary& summary) { return {summary.op, summary.pair}; }
inline TaskKey key_of(const Finding& finding) { return {finding.op(), finding.pair}; }

inline constexpr int kMostShards = 10000;

/// Part `index`, from 1, of `count`.
struct Shard {
  int index = 1;
  int count = 1;
  std::string whole;  ///< a digest of the overloads that all parts share out
  auto operator<=>(const Shard&) const = default;
};

using Versions = std::map<std::string, std::string>;

/// What has become of the findings of an earlier run. Those still open are marked `is_old`.
struct Changes {
  Versions versions;  ///< of the earlier run
  std::vector<Finding> fixed;
  std::vector<Finding> unchecked;  ///< their own cases did not run here, or told nothing
};

/// All that a run reports.
struct RunResults {
  bool complete = true;
  bool from_files = false;  ///< a replay or a shrink: its cases were read, not generated
  std::uint64_t seed = 0;
  double seconds = 0;
  Versions versions;  ///< "conform", and "torch" if it was used
  /// What a replay or a repro needs again: each --import, and --python and --known if given.
  std::vector<std::string> imports;
  std::string python;
  std::string known;
  /// A digest of all that decides its results. A run resumes only one that has the same.
  std::string key;
  std::vector<Shard> shards;       ///< those that it holds, if it was made in shards
  std::vector<std::string> notes;  ///< what was left out, and why
  std::vector<OpSummary> ops;
  std::vector<Finding> findings;
  std::optional<Changes> changes;
  std::string other_python;
  std::vector<std::string> imported_subjects;
  std::vector<std::string> environment;  ///< lines about PyTorch's build, for bug reports
  bool fails_only_on_regressions = false;
  std::string baseline;  ///< the interpreter

  TaskResults by_task() const;
  void set_tasks(const TaskResults& tasks);
  /// Unless it has that note already.
  void note(std::string text);
};

}  // namespace conform
