#pragma once

#include <filesystem>
#include <vector>

#include "core/case_file.h"
#include "core/catalog.h"

namespace conform {

struct StoredCase {
  std::filesystem::path path;
  CaseFile file;

  /// Throws an InputError that names the file, also if the call itself names one.
  Call bind(const Catalog& catalog) const;
  std::vector<Call> bind_earlier(const Catalog& catalog) const;
};

/// The folder of a corpus in which `conform fuzz` keeps what it finds.
inline constexpr std::string_view kFuzzedFolder = "fuzzed";

enum class Fuzzed { Included, LeftOut };

/// The cases in these files, and in the `.json` files under these folders, in order of their paths.
/// A file that cannot be read adds to `errors`, and the rest are still returned.
std::vector<StoredCase> load_cases(const std::vector<std::string>& paths,
                                   std::vector<std::string>& errors,
                                   Fuzzed fuzzed = Fuzzed::Included);

/// A name that every file system takes: "aten.add.Tensor" for "aten::add.Tensor".
std::string as_file_name(std::string_view name);

}  // namespace conform
