#pragma once

#include "harness/triage/known_list.h"

// Each function takes and gives the text of a known list, and throws InputError.

namespace conform {

/// Whether an entry of the list was written for this very finding, or names it without a witness.
bool has_entry_for(const KnownList& list, const Finding& finding, const OpSummary& its_task);

/// With entries for these findings of the run, calls that passed for custom operators that lack
/// such, and all else as it was. Empty text starts a list that extends the bundled one.
std::string with_entries_for(std::string text, const std::vector<Finding>& findings,
                             const RunResults& run, const std::string& reason);

struct Upgraded {
  std::string text;
  std::size_t replaced = 0;
  std::size_t left = 0;  ///< entries that may excuse a serious finding, and still have no witness
};

/// Each entry that names serious findings of the run gives way to entries with their witnesses.
Upgraded upgraded(std::string_view text, const RunResults& run);

}  // namespace conform
