#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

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

/// As a file, or as a link that may lead nowhere.
bool is_there(const std::filesystem::path& path);

}  // namespace conform
