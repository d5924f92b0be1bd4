#include "harness/campaign/case_store.h"

#include <set>

#include "core/error.h"
#include "core/files.h"
#include "core/program.h"
#include "core/text.h"
#include "reports/journal.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> case_paths(const fs::path& path, Fuzzed fuzzed) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::set<fs::path> paths;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& file = entry->path();
    const std::string name = file.filename().string();
    std::error_code ignored;
    const bool is_corpus_of_results =
        name == "corpus" && fs::exists(file.parent_path() / kJournalName, ignored);
    if (is_corpus_of_results || (fuzzed == Fuzzed::LeftOut && name == kFuzzedFolder))
      entry.disable_recursion_pending();
    // A results folder is a folder of cases too, and macOS puts a twin beside each file.
    if (name == "summary.json" || name == "tolerance.json" || name.starts_with("._")) continue;
    // To open a pipe would hang.
    if (lower_case(name).ends_with(".json") && !entry->is_other(ignored) &&
        !entry->is_directory(ignored))
      paths.insert(file);
  }
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (paths.empty() && fuzzed == Fuzzed::Included)
    throw InputError("{} holds no case files (*.json)", path.string());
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
    Call call = bind_case(file, catalog);
    const auto reason = reason_never_called(*call.schema) ? std::nullopt : names_a_file(call);
    if (reason) throw InputError("{}", *reason);
    return call;
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

std::vector<Call> StoredCase::bind_earlier(const Catalog& catalog) const {
  std::vector<Call> calls;
  for (const NamedArguments& arguments : file.earlier)
    calls.push_back(StoredCase{path, {file.op, arguments}}.bind(catalog));
  return calls;
}

std::string as_file_name(std::string_view name) {
  std::string file;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0 || c == '_' || c == '-') {
      file += static_cast<char>(c);
    } else if (!file.empty() && !file.ends_with('.')) {
      file += '.';
    }
  }
  return file;
}

std::vector<StoredCase> load_cases(const std::vector<std::string>& paths,
                                   std::vector<std::string>& errors, Fuzzed fuzzed) {
  std::vector<StoredCase> cases;
  for (const std::string& given : paths) {
    for (const fs::path& path : case_paths(given, fuzzed)) {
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
