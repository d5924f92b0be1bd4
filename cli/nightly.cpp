#include <algorithm>

#include "cli/commands.h"
#include "cli/parts.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "fuzz/libfuzzer.h"
#include "harness/campaign/check.h"
#include "reports/journal.h"

namespace conform {
namespace {

// When each stage ends at the latest, as a share of --time. The rest is for the proofs of what
// fuzzing has found, and for the reports.
constexpr double kEndOfReplay = 0.4;
constexpr double kEndOfSweep = 0.6;
constexpr double kEndOfProving = 0.8;
constexpr double kEndOfFuzzing = 0.97;

/// It lies in the corpus, which is what a CI job carries from night to night.
std::filesystem::path last_night_file(const Options& options) {
  const std::string shard =
      options.shard ? fmt::format("-{}-of-{}", options.shard->index, options.shard->count) : "";
  return std::filesystem::path(options.corpus[0]) / fmt::format("last-night{}.jsonl", shard);
}

}  // namespace

int run_nightly(Options options, Workbench& workbench) {
  fuzz::require_libfuzzer();
  if (options.corpus.empty()) options.corpus = {kept_corpus(options)};
  const std::filesystem::path file = last_night_file(options);
  create_writable_folder(options.corpus[0]);
  const Lock lock(file.string() + ".lock");
  if (!lock.is_held()) {
    throw InputError("another nightly run is using {}: wait for it, or choose another --corpus",
                     file.string());
  }
  std::optional<RunResults> last_night;
  if (std::error_code ignored; std::filesystem::exists(file, ignored))
    last_night = read_results(file);
  if (last_night && !options.seed_was_named) options.check.seed = last_night->seed + 1;

  const bool is_first_night = !last_night && options.against.empty() && options.baseline.empty();

  Campaign campaign(options, workbench);
  Session& session = *campaign.session;
  if (options.against.empty() && (last_night || (is_first_night && options.only_regressions)))
    session.judge().set_against(std::move(last_night).value_or(RunResults{}));
  if (is_first_night) {
    session.run().note(
        options.only_regressions
            ? "This is the first night of this corpus, so no call has passed before."
            : "This is the first night of this corpus, so every finding that is not known is new.");
  }
  session.open(campaign.tasks, campaign.key);
  session.show_progress(/*counts_tasks=*/false, campaign.settings().time);
  const auto until = [&](double share) {
    CheckSettings settings = campaign.settings();
    settings.time = *options.check.time * share - time_running();
    return settings;
  };

  session.settle();
  session.replay_earlier(campaign.tasks,
                         options.against.empty() ? file.string() : join(options.against, ", "),
                         until(kEndOfReplay), workbench);
  if (options.scheduler.empty()) {
    check(campaign.tasks, until(kEndOfSweep), workbench, session.recorder());
  } else {
    // A check would take all that fuzzing has kept for cases to start from.
    Options sweep = options;
    sweep.corpus.erase(sweep.corpus.begin());
    run_elsewhere("check", sweep, campaign.tasks, until(kEndOfSweep).time, session);
  }
  session.prove(*options.check.time * kEndOfProving);
  session.settle();
  run_elsewhere("fuzz", options, campaign.tasks, until(kEndOfFuzzing).time, session);

  const int status = session.finish();
  // What an unfinished night has found must still be new in the next.
  if (session.run().complete && status <= kFound)
    write_text_file(file, journal_text(session.run()));
  return status;
}

}  // namespace conform
