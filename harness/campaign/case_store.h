#pragma once

#include <filesystem>
#include <vector>

#include "core/case_file.h"
#include "core/catalog.h"

namespace conform {

struct StoredCase {
  std::filesystem::path path;
  CaseFile file;

  /// Throws an InputError that names the file.
  Call bind(const Catalog& catalog) const;
};

/// The cases in these files, and in the `.json` files under these folders, in order of their paths.
/// A file that cannot be read adds to `errors`, and the rest are still returned.
std::vector<StoredCase> load_cases(const std::vector<std::string>& paths,
                                   std::vector<std::string>& errors);

}  // namespace conform
