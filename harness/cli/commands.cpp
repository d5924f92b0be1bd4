#include "harness/cli/commands.h"

#include <unistd.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "harness/campaign/replay.h"
#include "harness/cli/list.h"
#include "harness/cli/progress.h"
#include "harness/run/interrupt.h"
#include "harness/tolerance/report.h"
#include "harness/triage/known_list.h"
#include "reports/finding_text.h"
#include "reports/results_folder.h"
#include "reports/terminal.h"

namespace conform {
namespace {

void print_error(std::string_view message) { fmt::print(stderr, "conform: {}\n", message); }

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
    return access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
  });
}

/// `choices` are the pairs that will be run.
void set_up_torch(const Options& options, const std::vector<PairChoice>& choices,
                  Workbench& workbench) {
  WorkerSettings worker = options.worker;
  for (const PairChoice& choice : choices) {
    worker.sides.insert(worker.sides.end(), choice.subjects.begin(), choice.subjects.end());
    if (choice.reference) worker.sides.push_back(*choice.reference);
  }
  if (options.no_torch) {
    workbench.do_without_torch("--no-torch was given");
  } else if (!options.python_was_named && !is_on_path(options.worker.python)) {
    workbench.do_without_torch(
        "there is no python3 on the PATH (name an interpreter with --python)");
  } else {
    workbench.add_torch(worker);
  }
  if (!options.worker.imports.empty() && !workbench.torch_version()) {
    throw InputError("--import needs PyTorch: {}", workbench.why_no_torch());
  }
}

/// What the commands that run cases share: the set-up before, and the reports after.
class Run {
 public:
  Run(const Options& options, Workbench& workbench, const std::vector<PairChoice>& choices)
      : options_(options) {
    if (options.known && *options.known != "none") known_ = KnownList::read(*options.known);
    if (std::ranges::any_of(choices, &PairChoice::may_need_torch) ||
        !options.worker.imports.empty()) {
      set_up_torch(options, choices, workbench);
    }
    results_.imports = options.worker.imports;
    const char* inherited = std::getenv("CONFORM_PYTHON");
    if (options.python_was_named && (inherited == nullptr || options.worker.python != inherited)) {
      results_.python = options.worker.python;
    }
    results_.versions["conform"] = version();
    const std::optional<std::string> torch = workbench.torch_version();
    if (torch) results_.versions["torch"] = *torch;
    if (!options.known) known_ = KnownList::bundled(torch.value_or(""));
    if (torch && !options.known && !known_.is_for_a_version()) {
      note(
          fmt::format("No list of known findings is bundled for PyTorch {}: only deliberate "
                      "differences count as known.",
                      *torch));
    }
    if (!workbench.why_no_torch().empty()) {
      note(
          fmt::format("Left out torch-fake, torch-symbolic and torch-cpu, and all operators that "
                      "only PyTorch has: {}.",
                      workbench.why_no_torch()));
    }
  }

  void note(std::string text) { results_.notes.push_back(std::move(text)); }

  std::string command_to_replay(const std::filesystem::path& case_file) const {
    return replay_command(options_.program, options_.out / case_file, results_);
  }

  int finish(std::vector<TaskResult> tasks) {
    gather(std::move(tasks));
    const TerminalOptions terminal{
        options_.out, options_.program, options_.fail_on, results_.from_files,
        isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr};
    // Shown first, so that a full disk does not lose the findings.
    fmt::print("{}", render_for_terminal(results_, terminal));
    std::fflush(stdout);
    write_results(results_, options_.out, options_.fail_on);
    return exit_status();
  }

 private:
  void gather(std::vector<TaskResult> tasks) {
    for (TaskResult& task : tasks) {
      results_.ops.push_back(std::move(task.summary));
      for (Finding& finding : task.findings) {
        finding.known = known_.match(finding);
        results_.findings.push_back(std::move(finding));
      }
    }
    results_.complete = !is_interrupted();
    results_.from_files = !options_.paths.empty();
    results_.seed = options_.check.seed;
    results_.seconds = Seconds(std::chrono::steady_clock::now() - start_).count();
  }

  int exit_status() const {
    if (is_interrupted()) return kInterrupted;
    const auto fails = [&](const Finding& finding) {
      return !finding.known && severity(finding.kind()) >= options_.fail_on;
    };
    if (std::ranges::any_of(results_.findings, fails)) return kFound;
    const auto compared = [](const OpSummary& op) { return op.compared > 0; };
    if (!results_.findings.empty() || std::ranges::any_of(results_.ops, compared)) return kClean;
    const auto explained =
        std::ranges::find_if(results_.ops, [](const OpSummary& op) { return !op.reason.empty(); });
    throw InputError("no case was compared, and nothing was found{}",
                     explained == results_.ops.end()
                         ? ""
                         : fmt::format(": {}: {}", explained->op, explained->reason));
  }

  const Options& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  KnownList known_;
  RunResults results_;
};

std::vector<StoredCase> load_corpus(const Options& options) {
  std::vector<std::string> errors;
  std::vector<StoredCase> corpus = load_cases(options.corpus, errors);
  if (!errors.empty()) throw InputError("{}", join(errors, "\nconform: "));
  return corpus;
}

/// With the corpus bound, and the time that is left since `start`.
CheckSettings settings_of(const Options& options, const std::vector<StoredCase>& corpus,
                          const Catalog& catalog, std::chrono::steady_clock::time_point start) {
  CheckSettings settings = options.check;
  for (const StoredCase& stored : corpus) settings.corpus.push_back(stored.bind(catalog));
  if (settings.time) *settings.time -= std::chrono::steady_clock::now() - start;
  return settings;
}

int run_check(const Options& options, Workbench& workbench) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<StoredCase> corpus = load_corpus(options);
  Run run(options, workbench, {options.pairs});
  const std::vector<Task> tasks =
      plan_tasks(select_overloads(options.ops, workbench.catalog()), options.pairs, workbench);
  const CheckSettings settings = settings_of(options, corpus, workbench.catalog(), start);
  prepare_results_folder(options.out);
  std::vector<TaskResult> results;
  {
    Progress progress(tasks.size(), settings.time);
    results = check(tasks, settings, workbench,
                    [&](const TaskResult& result) { progress.advance(result); });
  }
  return run.finish(std::move(results));
}

int run_tolerance(const Options& options, Workbench& workbench) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<StoredCase> corpus = load_corpus(options);
  Run run(options, workbench, {options.pairs});
  const std::vector<Task> tasks =
      plan_measurements(options.ops, options.pairs, options.check.dtypes, workbench);
  const CheckSettings settings = settings_of(options, corpus, workbench.catalog(), start);
  prepare_results_folder(options.out);
  require_replaceable_measurements(options.out);
  Measured measured;
  {
    Progress progress(tasks.size(), settings.time);
    measured = measure(tasks, settings, workbench,
                       [&](const TaskResult& result) { progress.advance(result); });
  }
  for (const Measurement& one : measured.measurements) {
    fmt::print("{}", measurement_text(one, run.command_to_replay(worst_case_path(one))));
  }
  write_measurements(measured.measurements, options.out);
  return run.finish(std::move(measured.results));
}

int run_stored_cases(const Options& options, Workbench& workbench) {
  std::vector<std::string> errors;
  const std::vector<StoredCase> cases = load_cases(options.paths, errors);
  for (const std::string& error : errors) print_error(error);
  if (cases.empty()) return kCouldNotRun;
  std::vector<PairChoice> choices;
  for (const StoredCase& stored : cases)
    choices.push_back(pair_choice_for(stored.file, options.pairs));
  Run run(options, workbench, choices);
  prepare_results_folder(options.out);
  const auto keep =
      options.command == Command::Shrink ? Collector::Keep::Smallest : Collector::Keep::AsGiven;
  Replayed replayed = replay(cases, options.pairs, keep, workbench);
  for (const std::string& error : replayed.errors) print_error(error);
  if (replayed.results.empty()) return kCouldNotRun;
  errors.insert(errors.end(), replayed.errors.begin(), replayed.errors.end());
  for (const std::string& error : errors) run.note("Not run: " + error);
  for (std::string& text : replayed.notes) run.note(std::move(text));
  const int status = run.finish(std::move(replayed.results));
  return errors.empty() || status == kInterrupted ? status : kCouldNotRun;
}

int run_list(const Options& options, Workbench& workbench) {
  set_up_torch(options, {}, workbench);
  if (!options.no_torch && !workbench.torch_version()) {
    print_error("left out PyTorch's implementations: " + workbench.why_no_torch());
  }
  fmt::print("{}", list_operators(options, workbench));
  return kClean;
}

}  // namespace

int run_program(int argc, const char* const* argv, Workbench& workbench) {
  try {
    const std::variant<Options, int> parsed = parse_command_line(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& options = std::get<Options>(parsed);
    catch_interrupts();
    if (options.command == Command::List) return run_list(options, workbench);
    if (options.command == Command::Tolerance) return run_tolerance(options, workbench);
    return options.command == Command::Check ? run_check(options, workbench)
                                             : run_stored_cases(options, workbench);
  } catch (const std::exception& error) {
    if (is_interrupted()) return kInterrupted;
    print_error(error.what());
    return kCouldNotRun;
  }
}

}  // namespace conform
