#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/files.h"
#include "core/run_results.h"

namespace conform {

/// Writes the files of a folder, and keeps their digests there, by which a later run tells what a
/// user has edited. Paths are relative to the folder.
class WrittenFiles {
 public:
  explicit WrittenFiles(std::filesystem::path folder);

  /// An edited file, or one without a digest, is first renamed, and listed in `set_aside`.
  void write(const std::filesystem::path& file, std::string_view text);
  /// After a `write` of that file.
  void append(const std::filesystem::path& file, std::string_view text);
  bool was_written(const std::filesystem::path& file) const { return digests_.contains(file); }
  /// It is there, and not known to be as it was written.
  bool may_be_edited(const std::filesystem::path& file) const;
  void remove(const std::filesystem::path& file);
  /// Drops the digests of texts that have been replaced.
  void tidy() const;
  const std::vector<std::string>& set_aside() const { return set_aside_; }

 private:
  void change(const std::filesystem::path& file, std::uint64_t digest,
              const std::function<void()>& write);

  std::filesystem::path folder_;
  /// More than one if a run may have been killed between two texts.
  std::map<std::filesystem::path, std::set<std::uint64_t>> digests_;
  std::vector<std::string> set_aside_;
};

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
