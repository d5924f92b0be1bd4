#include "cli/options.h"

#include <sched.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <sstream>

#include "cli/output.h"
#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "harness/run/duration.h"

namespace conform {
namespace {

constexpr int kMostDefaultJobs = 8;

int default_jobs() {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0) return 1;
  return std::min(CPU_COUNT(&usable), kMostDefaultJobs);
}

/// In decimal only: CLI11 would read 010 as eight, and -1 as the largest seed.
template <typename Number>
Number whole_number(const std::string& text, Number least, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    throw InputError("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return number;
}

/// An option with one value, which `read` converts and stores.
CLI::Option* add_value(CLI::App& command, const std::string& flag, const std::string& value_name,
                       const std::string& help,
                       const std::function<void(const std::string&)>& read) {
  const auto read_all = [flag, read](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) read(value);
    } catch (const InputError& error) {
      throw InputError("{}: {}", flag, error.what());
    }
    return true;
  };
  return command.add_option(flag, read_all, help)->type_name(value_name);
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            const std::string& value_name, const std::string& help,
                            std::vector<std::string>& values) {
  return add_value(command, flag, value_name, help + " (repeatable)",
                   [&values](const std::string& value) { values.push_back(value); })
      ->take_all();
}

/// The parts of a run (cli/parts.h) get this flag as it was given.
void inherit(Options& options, CLI::Option* flag) {
  flag->each([&options, flag](const std::string& value) {
    // Joined, since a value may start with a dash.
    options.inherited.push_back(flag->get_name() + "=" + value);
  });
}

void add_torch_flags(CLI::App& command, Options& options) {
  add_value(command, "--python", "PATH", "The interpreter whose PyTorch is checked [python3]",
            [&](const std::string& path) {
              options.worker.python = path;
              options.python_was_named = true;
            })
      ->envname("CONFORM_PYTHON");
  inherit(options, add_value(command, "--other-python", "PATH",
                             "A second interpreter: NAME@other runs in it",
                             [&](const std::string& path) { options.other_python = path; }));
  inherit(options, command.add_flag("--no-torch", options.no_torch,
                                    "Use the built-in implementations only"));
  inherit(options, add_repeatable(command, "--import", "MODULE_OR_FILE",
                                  "Load a module, .py or .so that registers operators",
                                  options.worker.imports));
}

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == text.npos) throw InputError("'{}' is not of the form I/N, such as 1/4", text);
  const int count = whole_number(text.substr(slash + 1), 1, kMostShards);
  return {whole_number(text.substr(0, slash), 1, count), count};
}

void add_verdict_flags(CLI::App& command, Options& options) {
  add_value(command, "--known", "FILE|none", "Findings already triaged [the bundled list]",
            [&](const std::string& list) { options.known = list; });
  add_value(command, "--fail-on", "high|medium|low",
            "The least severity that fails the run [medium]",
            [&](const std::string& name) { options.fail_on = parse_severity(name); });
  add_repeatable(command, "--against", "DIR", "Earlier results: only what they lack is new",
                 options.against);
  command.add_flag("--only-regressions", options.only_regressions,
                   "Fail only on a call that passed in the earlier run");
  add_value(command, "--out", "DIR", "Where results go [conform-out]",
            [&](const std::string& folder) {
              options.out = folder;
              options.out_was_named = true;
            });
}

void add_pair_flags(CLI::App& command, Options& options) {
  inherit(options, add_repeatable(command, "--subject", "NAME", "The implementation under test",
                                  options.pairs.subjects));
  inherit(options,
          add_value(command, "--reference", "NAME", "The implementation that it is set against",
                    [&](const std::string& name) { options.pairs.reference = name; }));
  add_torch_flags(command, options);
}

void add_run_flags(CLI::App& command, Options& options) {
  add_pair_flags(command, options);
  add_verdict_flags(command, options);
  add_value(command, "--time", "D", "A budget for the whole run: 90s, 10m, 8h",
            [&](const std::string& text) { options.check.time = parse_duration(text); });
  inherit(options, add_value(command, "--baseline", "PYTHON",
                             "Try each case on this interpreter too, and fail only on regressions",
                             [&](const std::string& path) { options.baseline = path; }));
  command.add_flag("--prove", options.proves,
                   "Find out what new findings do to a compiled program");
  // What other parts of conform pass, and --help leaves out.
  command.add_flag("--part", options.is_part)->group("");
  add_value(command, "--worker-fd", "N", "", [&](const std::string& text) {
    options.worker.descriptor = whole_number(text, 3, INT_MAX);
  })->group("");
  add_value(command, "--seed", "N", "Decides which cases are drawn [1]",
            [&](const std::string& text) {
              options.check.seed = whole_number<std::uint64_t>(text, 0, UINT64_MAX);
              options.seed_was_named = true;
            });
  add_value(command, "--jobs", "N", "Overloads checked at once [the cores, up to 8]",
            [&](const std::string& text) {
              options.check.jobs = whole_number(text, 1, 1024);
              options.jobs_were_named = true;
            });
  inherit(options, add_value(command, "--call-timeout", "D", "After this, a call has hung [10s]",
                             [&](const std::string& text) {
                               options.worker.time_limit = parse_duration(text);
                             }));
  inherit(options,
          add_value(command, "--call-memory", "MIB", "What a worker may allocate for calls [2048]",
                    [&](const std::string& text) {
                      options.worker.memory_bytes = whole_number<std::int64_t>(text, 16, 1 << 30)
                                                    << 20;
                    }));
}

void add_check_flags(CLI::App& command, Options& options) {
  add_repeatable(command, "--op", "PATTERN", "aten::rsub, rsub.Tensor, 'mylib::*', core or @FILE",
                 options.ops)
      ->allow_extra_args()
      ->expected(1, -1);
  inherit(options, add_value(command, "--cases", "N",
                             "Cases for each overload and pair [by the pair's speed]",
                             [&](const std::string& text) {
                               options.check.cases = whole_number<std::int64_t>(text, 1, INT64_MAX);
                             }));
  inherit(options,
          add_value(command, "--dtype", "NAME", "Only this for the main tensors (repeatable)",
                    [&](const std::string& text) {
                      const DType dtype = parse_dtype(text);
                      if (category(dtype) == Category::Opaque) {
                        throw InputError("a case cannot hold a tensor of {}", text);
                      }
                      std::erase(options.check.dtypes, dtype);
                      options.check.dtypes.push_back(dtype);
                    })
              ->take_all());
  add_repeatable(command, "--corpus", "DIR", "Case files to start from; fuzzing adds to the first",
                 options.corpus);
  add_run_flags(command, options);
}

void add_campaign_flags(CLI::App& command, Options& options) {
  add_check_flags(command, options);
  inherit(options, add_value(command, "--calls", "N",
                             "Cases are programs of up to N calls around the operators [1]",
                             [&](const std::string& text) {
                               options.check.programs.most_calls =
                                   whole_number<std::size_t>(text, 1, kMostCalls);
                             }));
  command.add_flag("--changed", options.checks_changed,
                   "The overloads that reach code which differs from --baseline's");
  add_value(command, "--shard", "I/N", "Only part I, from 1, of N of the overloads",
            [&](const std::string& text) { options.shard = parse_shard(text); });
  add_value(command, "--scheduler", "ADDRESS", "Run on this Dask cluster",
            [&](const std::string& address) { options.scheduler = address; });
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, const std::string& name,
                      const std::string& help) {
  return *app.add_subcommand(name, help)
              ->allow_extras()
              ->parse_complete_callback([&options, command] { options.command = command; });
}

void add_one_path(CLI::App& command, const std::string& name, const std::string& help,
                  Options& options) {
  add_value(command, name, "PATH", help, [&](const std::string& path) {
    options.paths = {path};
  })->required();
}

void add_commands_that_run_cases(CLI::App& app, Options& options) {
  CLI::App& check = add_command(app, options, Command::Check, "check",
                                "Generate cases, compare, shrink and report (the default)");
  add_campaign_flags(check, options);
  inherit(options, check.add_flag("--branches", options.worker.traces,
                                  "Count the branches taken in Python kernels"));
  inherit(options, check.add_flag("--no-seeds", options.check.without_seeds,
                                  "Start from none of the bundled calls of ATen"));

  CLI::App& fuzz = add_command(app, options, Command::Fuzz, "fuzz",
                               "The same under libFuzzer, guided by coverage, keeping a corpus");
  add_campaign_flags(fuzz, options);
  inherit(options, fuzz.add_flag("--minimize", options.only_minimizes,
                                 "Only run the corpus, and drop what adds no coverage"));

  add_campaign_flags(
      add_command(app, options, Command::Nightly, "nightly",
                  "Replay, check and fuzz within --time, and report against the last night"),
      options);

  CLI::App& replay = add_command(app, options, Command::Replay, "replay",
                                 "Run case files, or folders of them, as they are");
  replay.add_option("PATH", options.paths, "Case files and folders")->required();
  add_run_flags(replay, options);

  CLI::App& prove = add_command(app, options, Command::Prove, "prove",
                                "Find out what findings do to a compiled program");
  prove.add_option("PATH", options.paths, "Results folders, or case files and their folders")
      ->required();
  add_run_flags(prove, options);

  CLI::App& shrink =
      add_command(app, options, Command::Shrink, "shrink", "Minimize a failing case");
  add_one_path(shrink, "CASE", "A case file", options);
  add_run_flags(shrink, options);

  add_check_flags(
      add_command(app, options, Command::Tolerance, "tolerance",
                  "Measure float16 and bfloat16 errors, and the rtol and atol that a test needs"),
      options);
}

void add_commands_on_results(CLI::App& app, Options& options) {
  CLI::App& report = add_command(app, options, Command::Report, "report",
                                 "Merge runs, and say what is new, fixed and still there");
  report.add_option("DIR", options.paths, "Results folders")->required();
  add_verdict_flags(report, options);

  CLI::App& accept = add_command(app, options, Command::Accept, "accept",
                                 "Add the findings of a run to a known list");
  add_one_path(accept, "DIR", "A results folder", options);
  accept.add_option("ID", options.ids, "Only these findings [all that are not known]");
  add_value(accept, "--known", "FILE", "The list, which is made if need be",
            [&](const std::string& list) { options.known = list; })
      ->required();
  accept.add_option("--reason", options.reason, "Why they are accepted")->required();

  CLI::App& upgrade = add_command(app, options, Command::Upgrade, "upgrade",
                                  "Give the entries of a known list witnesses");
  upgrade.add_option("DIR", options.paths,
                     "Results to take them from [a check of the list's operators]");
  add_check_flags(upgrade, options);
  upgrade.get_option("--known")->required()->description("The list")->type_name("FILE");

  CLI::App& pack = add_command(app, options, Command::Pack, "pack",
                               "Pack a finding, or a corpus minimized, for a bug report");
  add_one_path(pack, "DIR", "The folder of a finding, or a corpus", options);
  add_value(pack, "--out", "FILE", "The archive [conform-NAME.tar.gz]",
            [&](const std::string& file) { options.archive = file; });
  add_repeatable(pack, "--op", "PATTERN", "Only these operators of a corpus", options.ops);
  add_pair_flags(pack, options);

  CLI::App& samples = add_command(app, options, Command::Export, "export",
                                  "Print cases as the sample_inputs function of an OpInfo");
  samples.add_option("PATH", options.paths, "Case files and folders")->required();
  add_repeatable(samples, "--op", "PATTERN", "Only these operators", options.ops);
  add_torch_flags(samples, options);
}

void add_other_commands(CLI::App& app, Options& options) {
  CLI::App& record =
      add_command(app, options, Command::Record, "record",
                  "Store the operator calls of a Python program: record --corpus DIR -- COMMAND");
  add_value(record, "--corpus", "DIR", "Where the cases go", [&](const std::string& folder) {
    options.corpus = {folder};
  })->required();
  record.add_flag("--values", options.records_values, "Store the values of small tensors too");

  CLI::App& list = add_command(app, options, Command::List, "list",
                               "Show operators, and which implementations have each");
  add_repeatable(list, "--op", "PATTERN", "Only these operators", options.ops);
  list.add_flag("--json", options.json, "Print JSON");
  add_torch_flags(list, options);

  add_command(app, options, Command::Completion, "completion",
              "Print the script that completes commands in Bash");
}

void apply_defaults(Options& options) {
  if (options.command == Command::Tolerance) {
    if (options.pairs.subjects.empty()) options.pairs.subjects = {"torch-cpu"};
    if (options.check.dtypes.empty()) options.check.dtypes = {DType::Float16, DType::BFloat16};
  }
  if (options.command == Command::Fuzz) {
    options.worker.traces = true;
    if (!options.check.time && !options.check.cases && !options.only_minimizes)
      options.check.time = Seconds(60);
  }
  options.proves |= options.command == Command::Prove || options.command == Command::Nightly;
  if (options.command == Command::Nightly && !options.check.time)
    throw InputError("a nightly run needs --time");
  if (options.check.programs.most_calls > 1 && options.pairs.subjects.empty()) {
    if (options.no_torch) throw InputError("--calls needs PyTorch, which --no-torch leaves out");
    options.pairs.subjects = {"torch-fake", "torch-symbolic", "torch-aot"};
  }
  const bool has_baseline = !options.baseline.empty();
  if (options.checks_changed && !has_baseline) throw InputError("--changed needs --baseline");
  if (options.only_regressions && !has_baseline && options.against.empty() &&
      options.command != Command::Nightly)
    throw InputError("--only-regressions needs --against or --baseline");
  if (has_baseline && (options.no_torch || !options.other_python.empty()))
    throw InputError("--baseline goes with neither --no-torch nor --other-python");
  options.only_regressions |= has_baseline;
  if (options.no_torch && !options.worker.imports.empty()) {
    throw InputError("--import needs PyTorch, which --no-torch leaves out");
  }
}

/// Puts `check` first unless a command, or a flag of the program itself, is there.
std::vector<std::string> with_command(std::vector<std::string> words, const CLI::App& app) {
  if (words.empty()) throw InputError("nothing to do: try 'conform --op aten::rsub', or --help");
  const std::string first = words[0];
  if (first.starts_with('-')) {
    if (first != "--help" && first != "-h" && first != "--version")
      words.insert(words.begin(), "check");
    return words;
  }
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (std::ranges::count(commands, first) > 0) return words;
  throw InputError("unknown command '{}' (there are: {}){}", first, join(commands, ", "),
                   suggestion(first, commands));
}

void reject_leftovers(const CLI::App& command) {
  const std::vector<std::string> leftovers = command.remaining();
  if (leftovers.empty()) return;
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) flags.push_back(option->get_name());
  if (command.get_name() == "record" && !leftovers[0].starts_with('-')) {
    throw InputError("put -- before the command: conform record --corpus DIR -- {}",
                     join(leftovers, " "));
  }
  const std::string word = leftovers[0].substr(0, leftovers[0].find('='));
  throw InputError("'{}' is not a flag of 'conform {}'{}", word, command.get_name(),
                   suggestion(word, flags));
}

}  // namespace

std::variant<Options, int> parse_command_line(int argc, const char* const* argv) {
  // A launcher script says how it was called, for the commands that reports print.
  const char* launcher = std::getenv("CONFORM_PROGRAM");
  Options options{.program = launcher != nullptr ? launcher : argv[0],
                  .check = {.jobs = default_jobs()}};
  CLI::App app("conform sets meta kernels against real ones, and shrinks each mismatch to a repro.",
               "conform");
  app.set_version_flag("--version", fmt::format("conform {}", version()));
  app.require_subcommand(0, 1)->footer("For the flags of a check: conform check --help");
  add_commands_that_run_cases(app, options);
  add_commands_on_results(app, options);
  add_other_commands(app, options);
  std::vector<std::string> words = options.words = with_command({argv + 1, argv + argc}, app);
  if (const auto dashes = std::ranges::find(words, "--");
      words[0] == "record" && dashes != words.end()) {
    options.recorded_command.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    const int status = app.exit(request, text);
    print_output(text.str());
    return status;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  reject_leftovers(*app.get_subcommands().at(0));
  apply_defaults(options);
  return options;
}

}  // namespace conform
