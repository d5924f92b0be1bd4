#include "cli/commands.h"
#include "cli/parts.h"
#include "cli/setup.h"
#include "core/files.h"
#include "core/scratch.h"
#include "core/text.h"
#include "harness/campaign/replay.h"
#include "harness/worker/process.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/journal.h"
#include "reports/layout.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

/// The calls of those cases that add coverage on these pairs, each as a case file.
std::set<std::string> cases_that_count(const std::vector<const StoredCase*>& cases,
                                       const PairChoice& pairs, Options options) {
  const ScratchFolder scratch;
  const fs::path given = scratch.path() / "given";
  const fs::path kept = scratch.path() / "kept";
  fs::create_directory(given);
  for (std::size_t i = 0; i < cases.size(); ++i)
    write_text_file(given / fmt::format("{}.json", i), to_text(cases[i]->file));
  options.corpus = {kept, given};
  options.inherited.emplace_back("--minimize");
  for (const std::string& subject : pairs.subjects)
    options.inherited.push_back("--subject=" + subject);
  if (pairs.reference && !options.pairs.reference)
    options.inherited.push_back("--reference=" + *pairs.reference);
  JournalReader reader;
  const int status =
      run_command(local_part("fuzz", options), [&](const std::string& line) { reader.read(line); });
  for (const std::string& note : reader.run.notes) print_error(note);
  if (status != kClean || !reader.run.complete)
    throw InputError("{} could not be minimized", options.paths[0]);
  std::set<std::string> calls;
  for (const auto& entry : fs::recursive_directory_iterator(kept)) {
    if (entry.path().extension() != ".json") continue;
    const CaseFile file = parse_case_file(read_text_file(entry.path()));
    calls.insert(to_text({file.op, file.arguments}));
  }
  return calls;
}

/// Copies the files of the corpus that add coverage, as they are.
void minimize_into(const fs::path& folder, const Options& options, Workbench& workbench) {
  std::vector<std::string> errors;
  const std::vector<StoredCase> cases = load_cases(options.paths, errors);
  if (!errors.empty()) throw InputError("{}", join(errors, "\n"));
  set_up_torch(options, {}, workbench);
  const Catalog& catalog = workbench.catalog();
  std::set<SchemaPtr> named;
  if (!options.ops.empty()) {
    for (const SchemaPtr& schema : select_overloads(options.ops, catalog)) named.insert(schema);
  }
  using PairNames = std::pair<std::vector<std::string>, std::optional<std::string>>;
  std::map<PairNames, std::vector<const StoredCase*>> by_pair;
  for (const StoredCase& one : cases) {
    const PairChoice pairs = pair_choice_for(one.file, options.pairs);
    if (named.empty() || named.contains(one.bind(catalog).schema))
      by_pair[{pairs.subjects, pairs.reference}].push_back(&one);
  }
  for (const auto& [pairs, some] : by_pair) {
    std::set<std::string> counting = cases_that_count(some, {pairs.first, pairs.second}, options);
    for (const StoredCase* one : some) {
      if (counting.erase(to_text(case_file_of(one->bind(catalog)))) == 0) continue;
      const fs::path copy = folder / one->path.lexically_relative(options.paths[0]);
      fs::create_directories(copy.parent_path());
      fs::copy_file(one->path, copy);
    }
  }
}

std::int64_t files_under(const fs::path& folder) {
  std::int64_t count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    count += entry.is_regular_file() ? 1 : 0;
  return count;
}

}  // namespace

int run_pack(const Options& options, Workbench& workbench) {
  std::error_code error;
  fs::path source = fs::canonical(options.paths[0], error);
  if (error) throw InputError("cannot read {}: {}", options.paths[0], error.message());
  if (source.filename() == "case.json") source = source.parent_path();
  if (!fs::is_directory(source) || fs::exists(source / kJournalName)) {
    throw InputError("{} is neither a finding's folder (findings/ID) nor a corpus",
                     options.paths[0]);
  }
  const std::string name =
      "conform-" + as_file_name(without_prefix(source.filename().string(), "conform-"));
  const fs::path archive = options.archive.empty() ? name + ".tar.gz" : options.archive;
  if (fs::exists(archive, error))
    throw InputError("{} is there already: choose another --out", archive.string());

  const ScratchFolder scratch;
  const fs::path content = scratch.path() / name;
  fs::create_directory(content);
  if (has_signature(source / "bug.md", kBugReportSignature)) {
    for (const char* file : {"bug.md", "case.json", "ordinary.json", "repro.py", "proof.py"}) {
      if (fs::exists(source / file)) fs::copy_file(source / file, content / file);
    }
  } else {
    minimize_into(content, options, workbench);
  }
  if (files_under(content) == 0)
    throw InputError("{} has no case that can be run here", options.paths[0]);
  // The user's name does not belong in a public attachment.
  if (run_command({"tar", "--owner=0", "--group=0", "--numeric-owner", "-czf",
                   fs::absolute(archive), "-C", scratch.path(), name}) != 0) {
    fs::remove(archive, error);
    throw InputError("tar could not write {}", archive.string());
  }
  print_output(fmt::format("Packed {} into {}\n", counted(files_under(content), "file"),
                           shell_word(archive.string())));
  return kClean;
}

}  // namespace conform
