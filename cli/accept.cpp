#include <algorithm>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/triage/known_edits.h"
#include "reports/escape.h"
#include "reports/layout.h"

namespace conform {

int run_accept(const Options& options) {
  const std::string& path = *options.known;
  if (path == "none") throw InputError("--known must name the file to add to");
  if (trim(options.reason).empty()) throw InputError("--reason must say why they are accepted");
  const RunResults run = merged_results(options.paths);
  const TaskResults tasks = run.by_task();
  std::vector<Finding> findings = run.findings;
  std::vector<std::string> ids;
  for (const Finding& finding : findings) ids.push_back(finding.id());
  for (const std::string& id : options.ids) {
    if (std::ranges::count(ids, id) == 0)
      throw InputError("{} has no finding '{}'{}", options.paths[0], id, suggestion(id, ids));
  }

  std::error_code ignored;
  const std::string text = std::filesystem::exists(path, ignored) ? read_text_file(path) : "";
  const KnownList list = trim(text).empty() ? KnownList() : KnownList::read(path);
  std::erase_if(findings, [&](const Finding& finding) {
    const bool is_chosen =
        options.ids.empty() ? !finding.known : std::ranges::count(options.ids, finding.id()) > 0;
    return !is_chosen || has_entry_for(list, finding, tasks.at(key_of(finding)).summary);
  });
  if (const std::string added = with_entries_for(text, findings, run, options.reason);
      added != text)
    write_text_file(std::filesystem::weakly_canonical(path, ignored), added);
  print_output(fmt::format("Added {} to {}. Runs use it with --known {}\n",
                           counted(std::ssize(findings), "finding"), printable(path),
                           shell_word(path)));
  return kClean;
}

}  // namespace conform
