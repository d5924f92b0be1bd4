#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/campaign/check.h"

namespace conform {

enum class Command { Check, Replay, Shrink, List, Tolerance };

struct Options {
  Command command = Command::Check;
  std::string program;  ///< how the user's shell starts conform
  std::vector<std::string> ops;
  std::vector<std::string> paths;
  std::vector<std::string> corpus;
  PairChoice pairs;
  CheckSettings check;
  WorkerSettings worker;
  bool python_was_named = false;
  bool no_torch = false;
  std::optional<std::string> known;
  Severity fail_on = Severity::Medium;
  std::string out = "conform-out";
  bool json = false;
};

/// The options, or after --help and --version the exit status. Throws InputError.
std::variant<Options, int> parse_command_line(int argc, const char* const* argv);

/// "90s", "10m", "8h", "1h30m"; a bare number is seconds. Throws InputError.
Seconds parse_duration(const std::string& text);

}  // namespace conform
