#pragma once

#include <vector>

#include "harness/triage/known_list.h"

// The entries of corpus/known. They live as long as the program.

namespace conform {

/// Those of all files but torch.json.
const std::vector<const KnownList::Entry*>& written_entries();
/// Those of torch.json that name the finding's overload or its group.
std::vector<const KnownList::Entry*> swept_entries_for(const Finding& finding);

}  // namespace conform
