#pragma once

#include <filesystem>

#include "harness/campaign/check.h"

namespace conform::fuzz {

struct Settings {
  CheckSettings check;  ///< its corpus holds further cases to start from, which are only read
  std::filesystem::path corpus;
  CallLimits limits;
  bool only_minimizes = false;
};

/// Gives the tasks turns under libFuzzer, each turn in a fork of this process, which must have no
/// other thread. `on_result` gets all that a task has so far after each. Returns notes for the
/// user.
std::vector<std::string> run(const std::vector<Task>& tasks, const Settings& settings,
                             const Workbench& workbench, const OnResult& on_result);

}  // namespace conform::fuzz
