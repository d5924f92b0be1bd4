#include "harness/campaign/case_store.h"

#include <set>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> case_paths(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::set<fs::path> paths;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& file = entry->path();
    // A results folder is a folder of cases too.
    if (lower_case(file.extension().string()) == ".json" && file.filename() != "summary.json") {
      paths.insert(file);
    }
  }
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (paths.empty()) throw InputError("{} holds no case files (*.json)", path.string());
  return paths;
}

StoredCase load(const fs::path& path) {
  const std::string text = read_text_file(path);
  try {
    return {path, parse_case_file(text)};
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace

Call StoredCase::bind(const Catalog& catalog) const {
  try {
    return bind_arguments(catalog.at(qualified_name(file.op, catalog)), file.arguments);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

std::vector<StoredCase> load_cases(const std::vector<std::string>& paths,
                                   std::vector<std::string>& errors) {
  std::vector<StoredCase> cases;
  for (const std::string& given : paths) {
    for (const fs::path& path : case_paths(given)) {
      try {
        cases.push_back(load(path));
      } catch (const InputError& error) {
        errors.emplace_back(error.what());
      }
    }
  }
  return cases;
}

}  // namespace conform
