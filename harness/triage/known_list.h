#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/run_results.h"

namespace conform {

/// Findings that have been triaged (docs/known-lists.md).
class KnownList {
 public:
  /// No entries of its own: `extend` gives it those of corpus/known.
  static KnownList bundled();
  /// Throws an InputError that names the entry.
  static KnownList parse(std::string_view text);
  /// The same, naming the file too.
  static KnownList read(const std::filesystem::path& path);

  /// Adds the bundled entries for that PyTorch and for any, if the list extends them.
  void extend(std::string_view torch_version);
  std::optional<Triage> match(const Finding& finding) const;
  /// A line for each of the user's entries that names something which was checked, and that no
  /// finding matches.
  std::vector<std::string> unmatched(const RunResults& run) const;
  /// Some of its entries were made for one PyTorch version.
  bool is_for_a_version() const { return is_for_a_version_; }

  struct Entry {
    std::vector<std::string> ids;
    std::vector<std::string> ops;
    std::vector<std::string> subjects;
    std::vector<std::string> references;
    std::optional<std::string> tag;
    std::optional<Kind> kind;
    std::optional<std::string> symptom;
    std::vector<std::string> needs;
    Triage triage;
  };

 private:
  /// With a version, a list that was made for another is passed over.
  void add(std::string_view text, std::optional<std::string_view> torch_version);

  std::vector<Entry> entries_;
  std::size_t own_entries_ = 0;  ///< the first ones, which are the user's
  bool is_for_a_version_ = false;
  bool extends_bundled_ = false;
};

/// The text of a known list with an entry for each of the findings, and all else as it was. Empty
/// text starts a list that extends the bundled one. Throws InputError.
std::string with_entries_for(std::string text, const std::vector<Finding>& findings,
                             const std::string& reason);

}  // namespace conform
