#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace conform {

/// A text file as UTF-8 with `\n` for line breaks, whether it was saved so or as UTF-16, with a
/// byte-order mark or without. One that cannot be read, or is too large, is an InputError that
/// names it.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_mib = 64);
/// The same for the bytes of a file.
std::string decode_text(std::string bytes);

/// Replaces the file in one step, so that no reader sees half of it. Throws InputError.
void write_text_file(const std::filesystem::path& path, std::string_view text);
/// Adds all of the text or, on a full disk, none. Throws InputError.
void append_to_file(const std::filesystem::path& path, std::string_view text);
/// Removes what a `write_text_file` into the folder left when it was killed.
void remove_drafts(const std::filesystem::path& folder);

/// Keeps other processes from locking a folder, or a file that it makes if need be.
class Lock {
 public:
  /// The forks of a run that was just killed hold its locks a moment longer. Throws InputError.
  explicit Lock(const std::filesystem::path& path,
                std::chrono::milliseconds patience = std::chrono::seconds(1));
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  /// False if another process has it.
  bool is_held() const { return is_held_; }

 private:
  int descriptor_;
  bool is_held_ = false;
};

/// With its parents. Throws InputError unless it can then be written to.
void create_writable_folder(const std::filesystem::path& folder);

}  // namespace conform
