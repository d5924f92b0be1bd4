#pragma once

#include <map>
#include <unordered_set>

#include "core/run_results.h"
#include "harness/campaign/plan.h"
#include "harness/run/examiner.h"

namespace conform {

/// Counts what became of a task's cases, and says why if that was nothing.
class Tally {
 public:
  explicit Tally(const Task& task) : task_(task), summary_{task.schema->name, task.pair} {}

  void count(const Call& call, const Verdict& verdict, bool is_given);
  /// Only the branches, of a case that was counted before.
  void count(const Trail& trail);
  void count_not_run(std::int64_t cases);
  /// Remembers the counts, so that the cases from here on can lose their verdicts.
  void mark() { marked_ = summary_.endings; }
  void void_since_mark(const NoVerdict& why);
  /// More cases would be wasted: the reference has no kernel, or a side keeps hanging.
  std::optional<std::string> reason_to_stop() const;
  OpSummary summary() const;

 private:
  struct Seen {
    std::int64_t count = 0;
    std::string example;
  };
  using Messages = std::map<std::string, Seen>;

  void add_reach(const Call& call, const Verdict& verdict);
  void note(Messages& messages, const std::string& message) const;
  static std::string commonest(const Messages& messages);
  std::string given_and_left_out() const;

  const Task& task_;
  OpSummary summary_;
  Endings marked_;
  Messages errors_;
  Messages declines_;
  Messages left_out_;
  std::unordered_set<std::uint64_t> branches_;
  std::int64_t given_ = 0;
  std::int64_t missing_ = 0;
  std::int64_t hangs_ = 0;
};

}  // namespace conform
