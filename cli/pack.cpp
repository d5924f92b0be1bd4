#include "cli/commands.h"
#include "cli/parts.h"
#include "core/files.h"
#include "core/scratch.h"
#include "harness/worker/process.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/journal.h"
#include "reports/layout.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

/// The given corpus is only read.
void minimize_into(const fs::path& folder, const Options& given) {
  Options options = given;
  options.corpus = {folder, given.paths[0]};
  options.inherited.emplace_back("--minimize");
  std::vector<std::string> words = local_part("fuzz", options);
  for (const std::string& op : options.ops) words.push_back("--op=" + op);
  JournalReader reader;
  const int status = run_command(words, [&](const std::string& line) { reader.read(line); });
  for (const std::string& note : reader.run.notes) print_error(note);
  if (status != kClean || !reader.run.complete)
    throw InputError("{} could not be minimized", given.paths[0]);
}

std::int64_t files_under(const fs::path& folder) {
  std::int64_t count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    count += entry.is_regular_file() ? 1 : 0;
  return count;
}

}  // namespace

int run_pack(const Options& options) {
  std::error_code error;
  fs::path source = fs::canonical(options.paths[0], error);
  if (error) throw InputError("cannot read {}: {}", options.paths[0], error.message());
  if (source.filename() == "case.json") source = source.parent_path();
  if (!fs::is_directory(source) || fs::exists(source / kJournalName)) {
    throw InputError("{} is neither a finding's folder (findings/ID) nor a corpus",
                     options.paths[0]);
  }
  const std::string name = "conform-" + as_file_name(source.filename().string());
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
    minimize_into(content, options);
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
