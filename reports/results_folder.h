#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "core/files.h"
#include "core/run_results.h"
#include "reports/written_files.h"

namespace conform {

/// The files of docs/results.md. No other run can write to the folder while this object lives.
/// Every function throws InputError if it cannot write, and leaves each file whole.
class ResultsFolder {
 public:
  /// Creates the folder. Refuses if results would replace a file that conform did not write.
  ResultsFolder(std::filesystem::path path, Severity fail_on);

  /// The run that was last written here, if it has that key and did not come to its end.
  std::optional<RunResults> unfinished_run(const std::string& key) const;
  /// Writes all of a run.
  void write(const RunResults& run);
  /// After `write`: keeps one more task of that run, at once and at little cost.
  void add(const TaskResult& task, const RunResults& run);
  /// Removes the folders of other findings than those of the last `write`, unless edited.
  void remove_other_findings(const RunResults& run);
  WrittenFiles& files() { return files_; }

 private:
  void write_finding(const Finding& finding, const RunResults& run);

  std::filesystem::path path_;
  Severity fail_on_;
  Lock lock_;
  WrittenFiles files_;
  std::map<std::string, std::uint64_t> written_;  ///< a digest of each finding's files, by id
};

/// Whether the file is there, and has the signature near its top.
bool has_signature(const std::filesystem::path& file, std::string_view signature);

}  // namespace conform
