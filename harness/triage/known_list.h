#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

/// Findings that have been triaged (docs/known-lists.md).
class KnownList {
 public:
  /// The entries of corpus/known for that PyTorch version, and those for any.
  static KnownList bundled(std::string_view torch_version);
  /// Throws an InputError that names the file and the entry.
  static KnownList read(const std::filesystem::path& path);

  std::optional<Triage> match(const Finding& finding) const;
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
  bool is_for_a_version_ = false;
};

}  // namespace conform
