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
namespace {

/// Those of the list's operators that this PyTorch has.
std::vector<std::string> operators_named(const KnownList& list, const Options& options,
                                         const Catalog& catalog) {
  std::vector<std::string> names;
  for (const std::string& name : catalog.names()) {
    const auto is_named_by = [&](const KnownList::Entry& entry) {
      const auto fits = [&](const std::string& op) {
        return glob_matches(op, name) || glob_matches(op, name.substr(0, name.find('.')));
      };
      return entry.wants_a_witness() && std::ranges::any_of(entry.ops, fits);
    };
    if (std::ranges::any_of(list.own_entries(), is_named_by)) names.push_back(name);
  }
  if (names.empty())
    throw InputError("{} names no operator that is here: give --import or --op", *options.known);
  return names;
}

RunResults check_for_witnesses(const KnownList& list, Options options, Workbench& workbench) {
  if (options.ops.empty()) {
    Workbench catalog_only;
    set_up_torch(options, {}, catalog_only);
    options.ops = operators_named(list, options, catalog_only.catalog());
  }
  Campaign campaign(options, workbench);
  Session& session = *campaign.session;
  session.open(campaign.tasks);
  session.show_progress(/*counts_tasks=*/true, campaign.settings().time);
  check(campaign.tasks, campaign.settings(), workbench, session.recorder());
  if (session.finish() > kFound) throw InputError("{} was left as it is", *options.known);
  return session.run();
}

}  // namespace

int run_upgrade(Options options, Workbench& workbench) {
  const std::string path = *options.known;
  const KnownList list = KnownList::read(path);
  RunResults run;
  if (!options.paths.empty()) {
    run = merged_results(options.paths);
  } else if (std::ranges::any_of(list.own_entries(), &KnownList::Entry::wants_a_witness)) {
    run = check_for_witnesses(list, std::move(options), workbench);
  }
  const std::string text = read_text_file(path);
  const Upgraded result = upgraded(text, run);
  std::string kept = path + ".before-upgrade";
  for (int number = 2; std::filesystem::exists(kept); ++number)
    kept = fmt::format("{}.before-upgrade-{}", path, number);
  write_text_file(kept, text);
  write_text_file(std::filesystem::weakly_canonical(path), result.text);
  print_output(fmt::format(
      "Entries of {} that got witnesses: {}. That showed nothing, and stay as they were: {}.\n"
      "The list as it was, with any comments, is {}\n",
      printable(path), result.replaced, result.left, shell_word(kept)));
  return kClean;
}

}  // namespace conform
