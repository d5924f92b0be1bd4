#pragma once

#include <span>

#include "fuzz/fuzz.h"
#include "harness/worker/channel.h"

namespace conform::fuzz {

struct Order {
  const Task& task;
  const TaskResult& so_far;
  std::uint64_t seed;
  std::int64_t cases;
  std::optional<Seconds> length;  ///< or longer, if the stored cases take much of it
  Deadline end;                   ///< of the run
  bool is_first;
  /// The C++ sides run in children. Their branches are then unseen, but a crash is a finding.
  bool isolates;
  /// The case during which the last turn died.
  std::string suspect;
  /// Memory that the parent shares, for the text of the case that is being run.
  std::span<char> board;
};

/// What a turn sends its parent, before the journal line of all that its task now has.
struct Report {
  std::int64_t gained = 0;  ///< new cases in the corpus
  bool is_spent = false;    ///< further turns would be wasted
  std::vector<std::string> unreadable;
  std::string failure;     ///< why the corpus cannot be written
  std::int64_t cases = 0;  ///< besides the stored ones

  static Report parse(std::string_view line);
};

/// Runs the stored cases, drops those that add nothing, fuzzes, reports, and ends the process.
[[noreturn]] void take_turn(const Order& order, const Settings& settings,
                            const Workbench& workbench, Channel& parent);

}  // namespace conform::fuzz
