#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/campaign/check.h"

namespace conform {

enum class Command {
  Check,
  Fuzz,
  Nightly,
  Replay,
  Shrink,
  Prove,
  Tolerance,
  List,
  Report,
  Accept,
  Upgrade,
  Pack,
  Export,
  Record,
  Completion
};

enum ExitStatus : int { kClean = 0, kFound = 1, kCouldNotRun = 2, kInterrupted = 130 };

inline constexpr std::string_view kUsualOut = "conform-out";

struct Options {
  Command command = Command::Check;
  std::string program;                 ///< how the user's shell starts conform
  std::vector<std::string> words;      ///< the command line, less the program
  std::vector<std::string> inherited;  ///< the flags of it that its parts get too
  std::vector<std::string> ops;
  std::vector<std::string> paths;
  std::vector<std::string> corpus;
  PairChoice pairs;
  CheckSettings check;
  WorkerSettings worker;
  std::string other_python;
  std::string baseline;
  bool checks_changed = false;
  bool only_regressions = false;
  bool python_was_named = false;
  bool seed_was_named = false;
  bool jobs_were_named = false;
  bool out_was_named = false;
  bool no_torch = false;
  bool proves = false;
  std::optional<std::string> known;
  Severity fail_on = Severity::Medium;
  std::string out{kUsualOut};
  std::optional<Shard> shard;
  std::string scheduler;
  std::vector<std::string> against;
  /// Another conform has started this one, and reads its journal from standard output.
  bool is_part = false;
  /// A runtime's author has added implementations to this program.
  bool has_backends = false;

  // Of one command each:
  bool json = false;
  bool only_minimizes = false;
  bool records_values = false;
  std::vector<std::string> recorded_command;
  std::vector<std::string> ids;
  std::string reason;
  std::string archive;
};

/// The options, or after --help and --version the exit status. Throws InputError.
std::variant<Options, int> parse_command_line(int argc, const char* const* argv);

}  // namespace conform
