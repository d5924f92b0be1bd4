#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/run_results.h"

// run.jsonl (docs/results.md): all of a run, in a form that can be added to and read back.

namespace conform {

inline constexpr std::string_view kJournalName = "run.jsonl";
inline constexpr std::string_view kJournalSignature = R"(,"run":{"complete":)";

std::string journal_text(const RunResults& run);
/// A line that stands for this task, in the place of any earlier line for it.
std::string journal_line(const TaskResult& task);

/// Takes the lines of a journal as they come. Throws InputError.
class JournalReader {
 public:
  /// Returns the task, if the line is one. Any other line goes into `run`.
  std::optional<TaskResult> read(std::string_view line);

  RunResults run;
  bool has_heading = false;
};

/// A last line that was cut off is left out. Throws InputError.
RunResults parse_journal(std::string_view text);
/// Of a journal, or of the results folder that holds one. Throws InputError.
RunResults read_results(const std::filesystem::path& path);

}  // namespace conform
