#include "cli/out_folder.h"

#include <algorithm>
#include <array>

#include "cli/setup.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

/// Of resolved paths, which are empty for what is not there.
bool lies_in(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// With the targets of the links in it.
void add_resolved(const fs::path& input, std::vector<fs::path>& inputs) {
  inputs.push_back(resolved(input));
  std::error_code error;
  for (fs::recursive_directory_iterator entry(input, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->is_symlink(error)) inputs.push_back(resolved(*entry));
  }
}

/// Whether the input is or holds cases that a run has written to `out`.
bool has_cases_of(const fs::path& input, const fs::path& out) {
  return std::ranges::any_of(std::array{"findings", "tolerance"}, [&](const char* folder) {
    const fs::path cases = resolved(out / folder);
    return lies_in(input, cases) || lies_in(cases, input);
  });
}

std::string numbered_out(int number) {
  return number == 1 ? std::string(kUsualOut) : fmt::format("{}.{}", kUsualOut, number);
}

}  // namespace

void keep_out_off_inputs(Options& options) {
  if (options.out_was_named || options.is_part) return;
  std::vector<fs::path> inputs;
  for (const std::string& path : options.paths) add_resolved(path, inputs);
  for (const std::string& path : options.against) add_resolved(path, inputs);
  // These may lie beside the results, as the corpus of fuzzing does, where nothing replaces them.
  std::vector<fs::path> corpora;
  for (const std::string& path : options.corpus) add_resolved(path, corpora);
  const auto reads = [&](const fs::path& out) {
    const auto has_its_cases = [&](const fs::path& path) { return has_cases_of(path, out); };
    const auto lies_there = [&](const fs::path& path) { return lies_in(path, resolved(out)); };
    return std::ranges::any_of(inputs, lies_there) || std::ranges::any_of(inputs, has_its_cases) ||
           std::ranges::any_of(corpora, has_its_cases);
  };
  const std::string corpus = kept_corpus(options);
  for (int number = 1; number == 1 || !resolved(numbered_out(number)).empty(); ++number) {
    if (reads(numbered_out(number))) options.out = numbered_out(number + 1);
  }
  const bool fuzzes = options.command == Command::Fuzz || options.command == Command::Nightly;
  if (fuzzes && options.corpus.empty() && options.out != kUsualOut) options.corpus = {corpus};
}

}  // namespace conform
