#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/triage/witness.h"

namespace conform {

inline constexpr int kKnownFormat = 2;
inline constexpr std::size_t kMostKnownEntries = 100'000;

/// What the calls of a witness do on some pair today.
struct Hearing {
  bool shows = true;
  std::string broken;  ///< one of its passing calls that now fails in the same way, as text
  bool gives_other_sizes = false;
};

/// Findings that have been triaged (docs/known-lists.md).
class KnownList {
 public:
  /// Runs a witness on that pair. Without it, witnesses are taken at their word.
  using Hear = std::function<Hearing(const Witness&, const Pair&)>;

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
    std::vector<Witness> witnesses;
    std::string torch;  ///< the release that its list was made for, if one

    /// By all but its witnesses.
    bool names(const Finding& finding) const;
    /// It may excuse a serious finding by labels alone, and not because the sides differ on
    /// purpose.
    bool wants_a_witness() const {
      return witnesses.empty() && !triage.deliberate && (!kind || severity(*kind) > Severity::Low);
    }
  };

  struct Ruling {
    std::optional<Triage> triage;
    std::string objection;  ///< why an entry that names the finding does not excuse it
  };

  /// No entries of its own, but those of corpus/known.
  static KnownList bundled();
  /// Throws an InputError that names the entry.
  static KnownList parse(std::string_view text);
  /// The same, naming the file too.
  static KnownList read(const std::filesystem::path& path);

  /// Which bundled entries apply depends on it.
  void set_torch_version(std::string_view version);
  /// The user's calls that are meant to pass, by `digest_without_data`.
  void set_examples(std::set<std::string> examples) { examples_ = std::move(examples); }
  Ruling rule_on(const Finding& finding, const Hear& hear = {}) const;
  /// A line for each of the user's entries that names something which was checked, and that no
  /// longer shows.
  std::vector<std::string> stale(const RunResults& run, const Hear& hear) const;
  const std::vector<Entry>& own_entries() const { return entries_; }
  /// Calls of custom operators that passed when it was written, on one pair for each overload.
  const TaskResults& passed() const { return passed_; }
  bool has_calls_of(const std::string& op) const;

 private:
  Ruling rule_by(const std::vector<const Entry*>& entries, bool are_own, const Finding& finding,
                 const Hear& hear) const;

  std::vector<Entry> entries_;
  TaskResults passed_;
  bool extends_bundled_ = false;
  std::string release_;
  std::set<std::string> examples_;
};

}  // namespace conform
