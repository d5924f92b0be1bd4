#include "cli/setup.h"

#include <unistd.h>

#include <algorithm>

#include "cli/parts.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "core/version.h"
#include "harness/campaign/changed.h"
#include "harness/run/pairing.h"
#include "harness/tolerance/measure.h"
#include "harness/worker/process.h"

namespace conform {
namespace {

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
    return access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
  });
}

RunResults heading_of(const Options& options, const Workbench& workbench) {
  RunResults run{.from_files = !options.paths.empty(),
                 .seed = options.check.seed,
                 .versions = {{"conform", std::string(version())}},
                 .imports = options.worker.imports,
                 .known = options.known.value_or("")};
  const char* inherited = std::getenv("CONFORM_PYTHON");
  if (options.python_was_named && (inherited == nullptr || options.worker.python != inherited))
    run.python = options.worker.python;
  run.other_python = options.other_python;
  run.baseline = options.baseline;
  run.fails_only_on_regressions = options.only_regressions;
  workbench.describe_in(run);
  if (!workbench.why_no_torch().empty()) {
    run.note(
        fmt::format("Left out torch-fake, torch-symbolic and torch-cpu, and all operators that "
                    "only PyTorch has: {}.",
                    workbench.why_no_torch()));
  }
  return run;
}

bool keeps_a_corpus(const Options& options) {
  return options.command == Command::Fuzz || options.command == Command::Nightly;
}

/// What fuzzing has kept is left to its turns to load.
std::vector<StoredCase> load_corpus(const Options& options, std::vector<std::string>& errors) {
  std::vector<std::string> folders = options.corpus;
  if (!keeps_a_corpus(options)) return load_cases(folders, errors);
  const std::string kept = kept_corpus(options);
  if (!folders.empty()) folders.erase(folders.begin());
  std::vector<StoredCase> cases = load_cases(folders, errors);
  std::error_code ignored;
  if (std::filesystem::exists(kept, ignored))
    std::ranges::move(load_cases({kept}, errors, Fuzzed::LeftOut), std::back_inserter(cases));
  return cases;
}

std::vector<std::string> operators_of(const Options& options, const std::vector<Call>& corpus,
                                      const Catalog& catalog) {
  if (!options.ops.empty()) return options.ops;
  if (options.command == Command::Nightly && options.worker.imports.empty()) return {"aten::*"};
  std::set<std::string> names;
  for (const Call& call : corpus) names.insert(call.op());
  if (keeps_a_corpus(options)) {
    const std::filesystem::path fuzzed =
        std::filesystem::path(kept_corpus(options)) / kFuzzedFolder;
    std::error_code ignored;
    for (const std::string& name : catalog.names()) {
      if (std::filesystem::exists(fuzzed / as_file_name(name), ignored)) names.insert(name);
    }
  }
  if (names.empty()) throw InputError("--op is required");
  return {names.begin(), names.end()};
}

/// --op narrows them.
std::vector<SchemaPtr> changed_overloads(const ChangedCode& changed, const Options& options,
                                         const Catalog& catalog, RunResults& run) {
  for (const std::string& note : changed.notes) run.note(note);
  std::vector<SchemaPtr> overloads = select_overloads(changed.patterns, catalog);
  if (options.ops.empty()) return overloads;
  std::vector<SchemaPtr> named = select_overloads(options.ops, catalog);
  std::erase_if(overloads,
                [&](const SchemaPtr& one) { return std::ranges::count(named, one) == 0; });
  if (!overloads.empty()) return overloads;
  run.note(
      "No overload of --op reaches code that differs from the baseline, so only one was checked.");
  return {named[0]};
}

std::string digest_of_names(const std::vector<SchemaPtr>& overloads) {
  std::string names;
  for (const SchemaPtr& schema : overloads) names += schema->name + ' ';
  return digest_of(names);
}

}  // namespace

void set_up_torch(const Options& options, const std::vector<PairChoice>& choices,
                  Workbench& workbench) {
  WorkerSettings worker = options.worker;
  if (options.check.time)
    worker.start_limit = std::min(worker.start_limit, *options.check.time + Seconds(4));
  for (const PairChoice& choice : choices) {
    worker.sides.insert(worker.sides.end(), choice.subjects.begin(), choice.subjects.end());
    if (choice.may_be_compiled()) worker.sides.emplace_back("torch-aot");
    if (choice.reference) worker.sides.push_back(*choice.reference);
  }
  std::ranges::sort(worker.sides);
  worker.sides.erase(std::unique(worker.sides.begin(), worker.sides.end()), worker.sides.end());
  if (options.no_torch) {
    workbench.do_without_torch("--no-torch was given");
  } else if (!options.python_was_named && !is_on_path(options.worker.python)) {
    workbench.do_without_torch(
        "there is no python3 on the PATH (name an interpreter with --python)");
  } else if (options.baseline.empty()) {
    workbench.add_torch(worker);
  } else {
    WorkerSettings earlier = worker;
    earlier.python = options.baseline;
    workbench.add_baseline(earlier, [&] { workbench.add_torch(worker); });
  }
  if (!options.baseline.empty() && !workbench.torch_version())
    throw InputError("--baseline needs PyTorch: {}", workbench.why_no_torch());
  if (!options.other_python.empty() && workbench.torch_version()) {
    worker.python = options.other_python;
    workbench.add_other_torch(worker);
  }
  if (!options.worker.imports.empty() && !workbench.torch_version()) {
    throw InputError("--import needs PyTorch: {}", workbench.why_no_torch());
  }
}

KnownList known_list(const Options& options) {
  if (!options.known) return KnownList::bundled();
  return *options.known == "none" ? KnownList() : KnownList::read(*options.known);
}

std::unique_ptr<Session> start_session(const Options& options,
                                       const std::vector<PairChoice>& choices,
                                       Workbench& workbench) {
  // Files come first, since PyTorch takes seconds to start.
  KnownList known = known_list(options);
  std::optional<RunResults> earlier;
  if (!options.against.empty()) earlier = merged_results(options.against);
  const auto may_need_torch = [&](const PairChoice& choice) {
    return choice.has_side(/*native=*/false, workbench);
  };
  if (std::ranges::any_of(choices, may_need_torch) || !options.worker.imports.empty() ||
      !options.baseline.empty()) {
    set_up_torch(options, choices, workbench);
  }
  known.set_torch_version(workbench.torch_version().value_or(""));
  Judge judge(options, std::move(known), &workbench);
  if (!earlier && workbench.baseline() != nullptr)
    earlier = RunResults{.versions = {{"torch", *workbench.baseline()->torch_version()}}};
  if (earlier) judge.set_against(*std::move(earlier));
  RunResults heading = heading_of(options, workbench);
  if (workbench.torch_version() && std::ranges::any_of(choices, &PairChoice::may_be_compiled)) {
    try {
      workbench.make("torch-aot");
    } catch (const InputError& error) {
      heading.note(fmt::format("Backward passes are not checked: {}.", error.what()));
    }
  }
  return std::make_unique<Session>(options, std::move(heading), std::move(judge));
}

void replay_against(const Options& options, const std::vector<Task>& tasks,
                    const Workbench& workbench, Session& session) {
  CheckSettings settings = options.check;
  if (settings.time) settings.time = (*settings.time - time_running()) / 2;
  session.replay_earlier(tasks, join(options.against, ", "), settings, workbench);
}

std::set<std::string> examples_among(const std::vector<StoredCase>& cases, const Catalog& catalog) {
  std::set<std::string> digests;
  for (const StoredCase& one : cases) {
    try {
      if (!one.file.kind) digests.insert(digest_without_data(one.bind(catalog)));
    } catch (const InputError&) {
      continue;  // whoever runs it will say so
    }
  }
  return digests;
}

TaskResults safe_to_run(TaskResults earlier, const std::string& source, Session& session) {
  std::erase_if(earlier, [&](const auto& task) {
    return std::ranges::any_of(task.second.findings, [&](const Finding& finding) {
      std::optional<std::string> reason = names_a_file(finding.evidence.call);
      reason = reason ? reason : names_a_file(finding.ordinary().call);
      for (const Call& call : finding.evidence.earlier)
        reason = reason ? reason : names_a_file(call);
      if (reason)
        session.leave_out(fmt::format("{}: finding {}: {}", source, finding.id(), *reason));
      return reason.has_value();
    });
  });
  return earlier;
}

std::string kept_corpus(const Options& options) {
  return options.corpus.empty() ? (std::filesystem::path(options.out) / "corpus").string()
                                : options.corpus[0];
}

Campaign::Campaign(const Options& options, Workbench& workbench)
    : options(options), workbench(workbench) {
  if (options.ops.empty() && options.corpus.empty() && !keeps_a_corpus(options) &&
      !options.checks_changed)
    throw InputError("--op is required");
  std::vector<std::string> errors;
  const std::vector<StoredCase> stored = load_corpus(options, errors);
  PairChoice pairs = options.pairs;
  std::vector<std::string> named = options.ops;
  for (const StoredCase& one : stored) {
    if (options.ops.empty()) named.push_back(one.file.op);
  }
  pairs.may_be_custom =
      !names_only_aten(named) || (options.ops.empty() && !options.worker.imports.empty());
  session = start_session(options, {pairs}, workbench);
  std::string decisive =
      fmt::format("{} {} {} {}", join(part_of(options.words[0], options), " "),
                  options.check.time.value_or(Seconds()).count(), workbench.torch_stamp(),
                  std::filesystem::last_write_time(own_program()).time_since_epoch().count());
  for (const StoredCase& one : stored) {
    try {
      std::ranges::move(one.bind_earlier(workbench.catalog()), std::back_inserter(corpus));
      corpus.push_back(one.bind(workbench.catalog()));
      decisive = digest_of(decisive + to_text(one.file));
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  for (const std::string& error : errors) session->leave_out(error);

  if (options.known) session->judge().set_examples(examples_among(stored, workbench.catalog()));

  std::optional<ChangedCode> changed;
  if (options.checks_changed) changed = changed_code(workbench, options.pairs);
  std::vector<SchemaPtr> overloads =
      changed ? changed_overloads(*changed, options, workbench.catalog(), session->run())
              : select_overloads(operators_of(options, corpus, workbench.catalog()),
                                 workbench.catalog());
  // A compiler breaks most graphs at an `out=` tensor, so programs go around the other forms.
  const auto has_out = [](const SchemaPtr& one) { return one->has_out(); };
  if (options.check.programs.most_calls > 1 && !std::ranges::all_of(overloads, has_out) &&
      std::erase_if(overloads, has_out) > 0)
    session->run().note("With --calls, out= overloads are left out unless only such are named.");
  named_overloads = overloads;
  if (std::optional<Shard> shard = options.shard) {
    shard->whole = digest_of_names(overloads);
    session->run().shards = {*shard};
    overloads = overloads_of(*shard, overloads);
  }
  Sides sides(workbench);
  tasks = options.command == Command::Tolerance
              ? plan_measurements(options.ops, options.pairs, options.check.dtypes, workbench)
              : plan_tasks(overloads, options.pairs, sides);
  for (const Task& task : tasks) {
    for (const std::string& side : {task.pair.subject, task.pair.reference}) {
      if (options.check.programs.most_calls > 1 && !sides[side].capabilities().runs_programs)
        throw InputError("--calls: {} takes single calls only", side);
    }
  }
  if (changed && options.ops.empty())
    changed->apportion(tasks, options.pairs, sides, session->run());
  key = digest_of(decisive + join(options.against, " ") + digest_of_names(overloads));
}

CheckSettings Campaign::settings() const {
  CheckSettings settings = options.check;
  settings.corpus = corpus;
  settings.programs.companions = named_overloads;
  if (settings.time) *settings.time -= time_running();
  return settings;
}

}  // namespace conform
