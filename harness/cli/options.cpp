#include "harness/cli/options.h"

#include <sched.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"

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

void add_torch_flags(CLI::App& command, Options& options) {
  add_value(command, "--python", "PATH", "The interpreter whose PyTorch is checked [python3]",
            [&](const std::string& path) {
              options.worker.python = path;
              options.python_was_named = true;
            })
      ->envname("CONFORM_PYTHON");
  command.add_flag("--no-torch", options.no_torch, "Use the built-in implementations only");
  add_repeatable(command, "--import", "MODULE_OR_FILE",
                 "Load a module, .py or .so that registers operators", options.worker.imports);
}

void add_run_flags(CLI::App& command, Options& options) {
  add_repeatable(command, "--subject", "NAME", "The implementation under test",
                 options.pairs.subjects);
  add_value(command, "--reference", "NAME", "The implementation that it is set against",
            [&](const std::string& name) { options.pairs.reference = name; });
  add_torch_flags(command, options);
  add_value(command, "--known", "FILE|none", "Findings already triaged [the bundled list]",
            [&](const std::string& list) { options.known = list; });
  add_value(command, "--fail-on", "high|medium|low",
            "The least severity that fails the run [medium]",
            [&](const std::string& name) { options.fail_on = parse_severity(name); });
  add_value(command, "--out", "DIR", "Where results go [conform-out]",
            [&](const std::string& folder) { options.out = folder; });
  add_value(command, "--seed", "N", "Decides which cases are drawn [1]",
            [&](const std::string& text) {
              options.check.seed = whole_number<std::uint64_t>(text, 0, UINT64_MAX);
            });
  add_value(command, "--jobs", "N", "Overloads checked at once [the cores, up to 8]",
            [&](const std::string& text) { options.check.jobs = whole_number(text, 1, 1024); });
  add_value(command, "--call-timeout", "D", "After this, a call has hung [10s]",
            [&](const std::string& text) { options.worker.time_limit = parse_duration(text); });
  add_value(command, "--call-memory", "MIB", "What a worker may allocate for calls [2048]",
            [&](const std::string& text) {
              options.worker.memory_bytes = whole_number<std::int64_t>(text, 16, 1 << 30) << 20;
            });
}

void add_check_flags(CLI::App& command, Options& options) {
  add_repeatable(command, "--op", "PATTERN", "aten::rsub, rsub.Tensor, 'mylib::*', core or @FILE",
                 options.ops)
      ->allow_extra_args()
      ->expected(1, -1);
  add_value(command, "--cases", "N", "Cases for each overload and pair [by the pair's speed]",
            [&](const std::string& text) {
              options.check.cases = whole_number<std::int64_t>(text, 1, INT64_MAX);
            });
  add_value(command, "--time", "D", "A budget for the whole run: 90s, 10m, 8h",
            [&](const std::string& text) { options.check.time = parse_duration(text); });
  add_value(command, "--dtype", "NAME", "Only this for the main tensors (repeatable)",
            [&](const std::string& text) {
              const DType dtype = parse_dtype(text);
              if (category(dtype) == Category::Opaque) {
                throw InputError("a case cannot hold a tensor of {}", text);
              }
              std::erase(options.check.dtypes, dtype);
              options.check.dtypes.push_back(dtype);
            })
      ->take_all();
  add_repeatable(command, "--corpus", "DIR", "Case files to start from", options.corpus);
  add_run_flags(command, options);
}

void add_commands(CLI::App& app, Options& options) {
  const auto add = [&](Command command, const std::string& name,
                       const std::string& help) -> CLI::App& {
    return *app.add_subcommand(name, help)
                ->allow_extras()
                ->parse_complete_callback([&options, command] { options.command = command; });
  };
  add_check_flags(
      add(Command::Check, "check", "Generate cases, compare, shrink and report (the default)"),
      options);

  CLI::App& replay =
      add(Command::Replay, "replay", "Run case files, or folders of them, as they are");
  replay.add_option("PATH", options.paths, "Case files and folders")->required();
  add_run_flags(replay, options);

  CLI::App& shrink = add(Command::Shrink, "shrink", "Minimize a failing case");
  add_value(shrink, "CASE", "FILE", "A case file", [&](const std::string& path) {
    options.paths = {path};
  })->required();
  add_run_flags(shrink, options);

  add_check_flags(
      add(Command::Tolerance, "tolerance",
          "Measure float16 and bfloat16 errors, and the rtol and atol that a test needs"),
      options);

  CLI::App& list =
      add(Command::List, "list", "Show operators, and which implementations have each");
  add_repeatable(list, "--op", "PATTERN", "Only these operators", options.ops);
  list.add_flag("--json", options.json, "Print JSON");
  add_torch_flags(list, options);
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
  const std::string word = leftovers[0].substr(0, leftovers[0].find('='));
  throw InputError("'{}' is not a flag of 'conform {}'{}", word, command.get_name(),
                   suggestion(word, flags));
}

}  // namespace

Seconds parse_duration(const std::string& text) {
  constexpr double kLongest = 1e9;
  double total = 0;
  const char* next = text.data();
  for (const char* end = next + text.size(); next != end && total >= 0;) {
    double amount = 0;
    const auto [unit, error] = std::from_chars(next, end, amount, std::chars_format::fixed);
    const std::size_t which =
        unit == end && next == text.data() ? 0 : std::string_view("smhd").find(*unit);
    constexpr double kUnits[] = {1, 60, 3600, 86400};
    total = error == std::errc() && amount >= 0 && which < std::size(kUnits)
                ? total + amount * kUnits[which]
                : -1;
    next = unit == end ? end : unit + 1;
  }
  if (!(total > 0 && total < kLongest))
    throw InputError("'{}' is not a duration such as 90s, 10m or 8h", text);
  return Seconds(total);
}

std::variant<Options, int> parse_command_line(int argc, const char* const* argv) {
  // A launcher script says how it was called, for the commands that reports print.
  const char* launcher = std::getenv("CONFORM_PROGRAM");
  Options options{.program = launcher != nullptr ? launcher : argv[0],
                  .check = {.jobs = default_jobs()}};
  CLI::App app("conform sets meta kernels against real ones, and shrinks each mismatch to a repro.",
               "conform");
  app.set_version_flag("--version", fmt::format("conform {}", version()));
  app.require_subcommand(0, 1)->footer("For the flags of a check: conform check --help");
  add_commands(app, options);
  std::vector<std::string> words = with_command({argv + 1, argv + argc}, app);
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  reject_leftovers(*app.get_subcommands().at(0));
  const bool measures = options.command == Command::Tolerance;
  if ((options.command == Command::Check || measures) && options.ops.empty())
    throw InputError("--op is required");
  if (measures && options.pairs.subjects.empty()) options.pairs.subjects = {"torch-cpu"};
  if (measures && options.check.dtypes.empty())
    options.check.dtypes = {DType::Float16, DType::BFloat16};
  if (options.no_torch && !options.worker.imports.empty()) {
    throw InputError("--import needs PyTorch, which --no-torch leaves out");
  }
  return options;
}

}  // namespace conform
