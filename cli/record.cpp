#include <fstream>
#include <map>

#include "cli/commands.h"
#include "cli/scripts.h"
#include "cli/session.h"
#include "core/files.h"
#include "core/json.h"
#include "core/scratch.h"
#include "core/text.h"
#include "harness/worker/process.h"
#include "reports/escape.h"
#include "reports/layout.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

/// Every Python that the command starts finds sitecustomize.py, which hooks the import of torch.
void install_recorder(const fs::path& folder, const Options& options) {
  const fs::path package = folder / "_conform_recorder";
  fs::create_directories(package / "recording");
  const auto install = [](const fs::path& path) {
    write_text_file(path, embedded_text(script_files(), path.filename().string()));
  };
  install(folder / "sitecustomize.py");
  install(package / "cases.py");
  install(package / "recording/mode.py");
  const char* path = std::getenv("PYTHONPATH");
  setenv(
      "PYTHONPATH",
      (path != nullptr && *path != '\0' ? folder.string() + ":" + path : folder.string()).c_str(),
      1);
  const Json order{{"corpus", fs::absolute(options.corpus[0]).string()},
                   {"log", (folder / "log").string()},
                   {"values", options.records_values}};
  setenv("CONFORM_RECORD", dump_json(order).c_str(), 1);
}

/// The log has a line for each distinct call: its file, or a tab and why it has none.
std::int64_t print_log(const fs::path& log, const std::string& corpus) {
  std::set<std::string> files;
  std::map<std::string, std::set<std::string>> left_out;
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t tab = line.find('\t');
    (tab == line.npos ? files : left_out[line.substr(tab + 1)]).insert(line.substr(0, tab));
  }
  fmt::print(stderr, "conform: recorded {} in {}\n", counted(std::ssize(files), "distinct call"),
             shell_word(corpus));
  for (const auto& [reason, ops] : left_out) {
    print_error(fmt::format("left out calls of {} ({}): {}", counted(std::ssize(ops), "overload"),
                            first_few({ops.begin(), ops.end()}, 5), reason));
  }
  return std::ssize(files);
}

}  // namespace

int run_record(const Options& options) {
  if (options.recorded_command.empty())
    throw InputError("nothing to record: conform record --corpus DIR -- python train.py");
  create_writable_folder(options.corpus[0]);
  const ScratchFolder scratch;
  install_recorder(scratch.path(), options);
  const int status = run_command(options.recorded_command);
  const std::int64_t recorded = print_log(scratch.path() / "log", options.corpus[0]);
  if (is_interrupted()) return kInterrupted;
  if (status != 0)
    throw InputError("'{}' ended with status {}", options.recorded_command[0], status);
  if (recorded == 0)
    throw InputError(
        "the command called no operator, or its Python ignores PYTHONPATH (-I, -E, -S)");
  return kClean;
}

}  // namespace conform
