#pragma once

#include <filesystem>
#include <string>

#include "core/run_results.h"

namespace conform {

struct TerminalOptions {
  std::filesystem::path out;        ///< the results folder, as the user spelled it
  std::string program = "conform";  ///< how a shell starts the program; printed as it is
  Severity fail_on = Severity::Medium;
  bool show_all = false;  ///< known and minor findings in full too, and no overload folded away
  bool color = false;
};

/// What a run prints when it ends: findings, notes, what was checked, and the verdict.
std::string render_for_terminal(const RunResults& run, const TerminalOptions& options);

}  // namespace conform
