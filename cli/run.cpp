#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/parts.h"
#include "core/error.h"
#include "core/files.h"
#include "fuzz/fuzz.h"
#include "fuzz/libfuzzer.h"
#include "harness/campaign/replay.h"
#include "harness/tolerance/report.h"
#include "harness/worker/process.h"
#include "reports/finding_text.h"

namespace conform {
namespace {

/// ASan reserves terabytes of addresses as it starts, and aborts if it may not.
bool has_memory_cap() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

/// The program turns into its instrumented twin, if it has one.
void become_instrumented(const Options& options) {
  const std::filesystem::path twin = own_program().replace_filename("conform-fuzz");
  if (options.has_backends || !options.scheduler.empty() || twin == own_program()) return;
  setenv("CONFORM_PROGRAM", options.program.c_str(), 1);
  std::vector<char*> words{const_cast<char*>(twin.c_str())};
  for (const std::string& word : options.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execv(words[0], words.data());
}

}  // namespace

int run_check(const Options& options, Workbench& workbench) {
  Campaign campaign(options, workbench);
  Session& session = *campaign.session;
  session.open(campaign.tasks, campaign.key);
  std::erase_if(campaign.tasks,
                [&](const Task& task) { return session.has_finished(key_of(task)); });
  replay_against(options, campaign.tasks, workbench, session);
  const CheckSettings settings = campaign.settings();
  session.show_progress(/*counts_tasks=*/true, settings.time);
  if (options.scheduler.empty()) {
    check(campaign.tasks, settings, workbench, session.recorder());
  } else {
    run_elsewhere("check", options, campaign.tasks, settings.time, session);
  }
  return session.finish();
}

int run_fuzz(const Options& given, Workbench& workbench) {
  fuzz::require_libfuzzer();
  const bool runs_ours = given.pairs.has_side(/*native=*/true, workbench);
  if (runs_ours && !has_memory_cap()) become_instrumented(given);
  Options options = given;
  if (options.corpus.empty()) options.corpus = {kept_corpus(options)};
  Campaign campaign(options, workbench);
  Session& session = *campaign.session;
  session.open(campaign.tasks, campaign.key);
  if (runs_ours && has_memory_cap()) {
    session.run().note(
        "ASan cannot start under ulimit -v or -d, so conform's own kernels were fuzzed without it, "
        "and without their coverage.");
  }
  create_writable_folder(options.corpus[0]);
  session.settle();
  replay_against(options, campaign.tasks, workbench, session);
  const fuzz::Settings settings{campaign.settings(), options.corpus[0], options.worker,
                                options.only_minimizes};
  session.show_progress(/*counts_tasks=*/!settings.check.time, settings.check.time);
  if (!options.scheduler.empty()) {
    run_elsewhere("fuzz", options, campaign.tasks, settings.check.time, session);
    return session.finish();
  }
  try {
    for (std::string& note : fuzz::run(campaign.tasks, settings, workbench, session.recorder()))
      session.run().note(std::move(note));
  } catch (const InputError& error) {
    session.leave_out(error.what());
    session.run().complete = false;
  }
  return session.finish();
}

int run_tolerance(const Options& options, Workbench& workbench) {
  if (options.ops.empty()) throw InputError("--op is required");
  Campaign campaign(options, workbench);
  Session& session = *campaign.session;
  const std::vector<Task>& tasks = campaign.tasks;
  require_replaceable_measurements(options.out);
  session.open(tasks);
  const CheckSettings settings = campaign.settings();
  session.show_progress(/*counts_tasks=*/true, settings.time);
  const Measured measured = measure(tasks, settings, workbench, session.recorder());
  session.hide_progress();
  write_measurements(measured.measurements, options.out, session.files());
  for (const Measurement& one : measured.measurements) {
    print_output(measurement_text(
        one, replay_command(options.program, options.out / worst_case_path(one), session.run())));
  }
  return session.finish();
}

int run_stored_cases(const Options& options, Workbench& workbench) {
  std::vector<std::string> errors;
  const std::vector<StoredCase> cases = load_cases(options.paths, errors);
  std::vector<PairChoice> choices;
  for (const StoredCase& stored : cases)
    choices.push_back(pair_choice_for(stored.file, options.pairs));
  const std::unique_ptr<Session> session = start_session(options, choices, workbench);
  const Replay replay(cases, options.pairs, workbench, errors);
  for (const std::string& error : errors) session->leave_out(error);
  if (replay.tasks().empty()) return kCouldNotRun;

  if (options.known) session->judge().set_examples(examples_among(cases, workbench.catalog()));
  session->open(replay.tasks());
  replay_against(options, replay.tasks(), workbench, *session);
  CheckSettings settings = options.check;
  if (settings.time) *settings.time -= time_running();
  session->show_progress(/*counts_tasks=*/true, settings.time);
  const auto keep =
      options.command == Command::Shrink ? Collector::Keep::Smallest : Collector::Keep::AsGiven;
  for (std::string& note : replay.run(keep, settings, session->recorder()))
    session->run().note(std::move(note));
  // Each case was asked for, so one that --time left out is missing.
  for (const Task& task : replay.tasks())
    session->run().complete &= session->has_finished(key_of(task));
  return session->finish();
}

}  // namespace conform
