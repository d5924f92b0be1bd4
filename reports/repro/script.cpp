#include "reports/repro/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/outcome_table.h"
#include "reports/repro/call_source.h"
#include "reports/repro/check.h"

namespace conform {
namespace repro {
namespace {

namespace fs = std::filesystem;

constexpr int kMemoryGiB = 4;
constexpr int kSecondsToDie = 60;
constexpr int kTriesAtADeath = 300;

/// Null for a side in C++, or in another interpreter.
const PythonModule* module_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return PythonModule::find("subjects." + name);
}

/// `--import` means the same here as in the worker, wherever the script is run from.
std::string import_statements(const std::string& target, Source& source) {
  std::error_code ignored;
  const std::string path = python_string(fs::absolute(target, ignored).lexically_normal().string());
  if (target.ends_with(".so")) return fmt::format("torch.ops.load_library({})", path);
  if (target.ends_with(".py")) {
    source.quote(*PythonModule::find("startup"), "import_file");
    return fmt::format("import_file(Path({}))", path);
  }
  source.add_import("import importlib");
  const std::string package = target.substr(0, target.find('.'));
  const bool is_local = fs::exists(package + ".py", ignored) || fs::is_directory(package, ignored);
  const std::string folder = python_string(fs::current_path(ignored).string());
  return fmt::format("{}importlib.import_module({})",
                     is_local ? fmt::format("sys.path.insert(0, {})\n", folder) : "",
                     python_string(target));
}

std::string docstring(const Finding& finding, const RunResults& run) {
  const std::string title = fmt::format("{}: {}, {} vs {}", finding.op(), name(finding.kind()),
                                        subject_label(finding), finding.pair.reference);
  std::string text;
  for (const std::string& paragraph : {title, "Found with " + versions_text(run.versions) + "."}) {
    const std::string literal = python_string(paragraph);
    text += literal.substr(1, literal.size() - 2) + (text.empty() ? "\n\n" : "\n");
  }
  return fmt::format(
      "\"\"\"{}Exits 1 while the bug lives, 0 once it is fixed, and 2 if it cannot tell.\n\"\"\"\n",
      text);
}

class ScriptWriter {
 public:
  ScriptWriter(const Finding& finding, const RunResults& run)
      : finding_(finding),
        evidence_(finding.evidence),
        run_(run),
        traces_(evidence_.resized && is_live(Side::Subject)),
        call_(source_of(evidence_.resized && !traces_ ? *evidence_.resized : evidence_.call)) {}

  std::string write() && {
    source_.add_import("import torch");
    write_set_up();
    source_.add(call_.set_up());
    source_.add("op = " + call_.operator_expression());
    // Without its real kernel, the reference would seem to refuse the call.
    if (evidence_.call.schema->is_custom() && !evidence_.call.schema->program &&
        finding_.pair.reference == "torch-cpu") {
      source_.add(
          R"(assert torch._C._dispatch_has_computed_kernel_for_dispatch_key(op.name(), "CPU"))");
    }
    for (std::size_t i = 0; i < evidence_.earlier.size(); ++i) {
      const CallSource earlier = source_of(evidence_.earlier[i]);
      earlier.write_inputs(fmt::format("earlier_inputs_{}", i), evidence_.earlier[i], source_);
      earlier.write_call(fmt::format("earlier_call_{}", i), source_);
    }
    call_.write_inputs(
        "inputs", traces_ ? evidence_.call : evidence_.resized.value_or(evidence_.call), source_);
    if (traces_) call_.write_inputs("other_inputs", *evidence_.resized, source_);
    call_.write_call("call", source_);
    const Check check = write_check(evidence_, call_, sizes(), source_);
    write_run();
    write_verdict(check);
    // Python ends with status 1 on any error, which here would pass for the bug.
    return fmt::format(R"({}
import sys

sys.excepthook = lambda *error: sys.__excepthook__(*error) or sys.exit(2)

{}

{}print("The bug lives." if bug else "{}")
sys.exit(1 if bug else {})
)",
                       docstring(finding_, run_), source_.imports(), source_.body(),
                       evidence_.intermittent ? "It did not show this time." : "The bug is gone.",
                       evidence_.intermittent ? 2 : 0);
  }

 private:
  const std::string& name_of(Side side) const {
    return side == Side::Subject ? finding_.pair.subject : finding_.pair.reference;
  }

  /// Whether the script runs that side; else it holds the side's recorded outcome.
  bool is_live(Side side) const {
    if (evidence_.moved && side == Side::Reference) return false;
    return module_of(name_of(side)) != nullptr ||
           std::ranges::count(run_.imported_subjects, name_of(side)) > 0;
  }

  bool is_a_class(Side side) const {
    const PythonModule* module = module_of(name_of(side));
    return module != nullptr && contains(module->names.at(module->subject).code, "class ");
  }

  CallSource source_of(const Call& call) const {
    // The run would not have got this far with a tensor that a side could not allocate.
    const bool has_data =
        std::ranges::any_of(std::array{Side::Subject, Side::Reference}, [&](Side side) {
          const PythonModule* module = module_of(name_of(side));
          return is_live(side) && (module == nullptr || module->subject_holds_data);
        });
    return {call, evidence_.mode.symbolic && is_live(Side::Subject), has_data};
  }

  Sizes sizes() const {
    if (traces_) return Sizes::Traced;
    if (evidence_.mode.symbolic && is_live(Side::Subject)) return Sizes::Hinted;
    const auto lacks_data = [&](Side side) {
      const PythonModule* module = module_of(name_of(side));
      return module != nullptr && !module->subject_holds_data;
    };
    return lacks_data(Side::Subject) || lacks_data(Side::Reference) ? Sizes::MaybeOpen
                                                                    : Sizes::Concrete;
  }

  void write_set_up() {
    std::vector<std::string> statements;
    for (const std::string& target : run_.imports) {
      statements.push_back(import_statements(target, source_));
    }
    // The order of a sum depends on the threads, and so does Inductor's code. A thread pool does
    // not survive a fork.
    if (finding_.kind() == Kind::Value || finding_.kind() == Kind::Crash ||
        finding_.pair.subject == "torch-inductor") {
      statements.emplace_back("torch.set_num_threads(1)");
    }
    source_.add(join(statements, "\n"));
  }

  void write_run() {
    Source::Blanks blanks{{"before", ""}, {"after", ""}};
    std::vector<std::string> leaves;
    for (const auto& slot : evidence_.call.tensors()) {
      if (slot.spec->gradient != Gradient::None)
        leaves.push_back(fmt::format("arguments[{}]", python_string(call_.variable(slot.name))));
    }
    if (!leaves.empty()) {
      blanks["before"] =
          fmt::format("\n    leaves = [x.requires_grad_() for x in [{}]]", join(leaves, ", "));
    }
    if (evidence_.has_backward) {
      source_.quote(*PythonModule::find("backward"), "with_gradients");
      blanks["after"] =
          fmt::format("\n        (results,) = with_gradients([(results, leaves, \"{}\")])",
                      kGradientNames[static_cast<int>(gradient_of(evidence_.call))]);
    }
    source_.use("run", blanks);
  }

  /// "self.size(0)", or a SymInt argument, by the script's names.
  std::string pinned_size() const {
    const std::string& pinned = evidence_.mismatch.place.argument;
    const std::size_t method = std::min(pinned.rfind(".size("), pinned.size());
    return python_string(call_.variable(pinned.substr(0, method)) + pinned.substr(method));
  }

  /// An expression for the very function that ran the side.
  std::string function_of(Side side) {
    const std::string mode = side == Side::Subject && !evidence_.mode.name.empty()
                                 ? python_string(evidence_.mode.name)
                                 : "";
    const PythonModule* module = module_of(name_of(side));
    if (module == nullptr) {
      source_.add_import("from torch_conform.worker.subject import SUBJECTS");
      return fmt::format("SUBJECTS[{}].in_mode({})", python_string(name_of(side)), mode);
    }
    if (is_a_class(side)) {
      source_.quote(*module, module->subject);
      return fmt::format("{}({})", module->subject, mode);
    }
    // Its own name may be one that the script needs.
    std::string name = name_of(side);
    std::ranges::replace(name, '-', '_');
    source_.quote(*module, module->subject, name);
    return name;
  }

  std::string live_outcome(Side side) {
    const std::string function = function_of(side);
    std::string runner = "run";
    if (traces_ && side == Side::Subject) {
      runner = finding_.kind() == Kind::Specializes ? "run_for_pins" : "run_elsewhere";
      source_.use(runner, {{"size", pinned_size()}});
    }
    std::vector<std::string> calls;
    for (std::size_t i = 0; i < evidence_.earlier.size(); ++i)
      calls.push_back(fmt::format("run({0}, earlier_inputs_{1}(), earlier_call_{1})", function, i));
    calls.push_back(fmt::format("{}({}, {}())", runner, function,
                                traces_ && side == Side::Reference ? "other_inputs" : "inputs"));
    return calls.size() == 1 ? calls[0] : "(\n    " + join(calls, ",\n    ") + ",\n)[-1]";
  }

  /// An expression for a side's outcome.
  std::string outcome(Side side, const Check& check) {
    if (is_live(side)) return live_outcome(side);
    const Outcome& recorded = outcome_of(evidence_, side);
    if (recorded.returned()) return check.recorded(recorded);
    return fmt::format("RuntimeError({})", python_string(recorded.message));
  }

  std::string label(Side side) const {
    const auto text = [&](Side which) {
      return name_of(which) + (is_live(which) ? ":" : " (recorded):");
    };
    const std::size_t width = std::max(text(Side::Subject).size(), text(Side::Reference).size());
    return python_string(padded(text(side), width));
  }

  void write_verdict(const Check& check) {
    if (finding_.kind() == Kind::Crash) return write_crash_verdict(check);
    const std::string actual = outcome(Side::Subject, check);
    const std::string expected = outcome(Side::Reference, check);
    if (contains(check.verdict, "returned(")) source_.use("returned");
    source_.use("verdict", {{"actual", actual},
                            {"expected", expected},
                            {"subject", label(Side::Subject)},
                            {"reference", label(Side::Reference)},
                            {"verdict", check.verdict}});
  }

  void write_crash_verdict(const Check& check) {
    const Side culprit = evidence_.mismatch.place.culprit.value_or(
        evidence_.subject.status == Status::Crashed ? Side::Subject : Side::Reference);
    const double hung_after = outcome_of(evidence_, culprit).hung_after;
    const auto in_child = [&](Side side) {
      const bool repeats = side == culprit && hung_after == 0;
      return fmt::format("dies({}, lambda: {}{})", label(side), outcome(side, check),
                         repeats ? fmt::format(", times={}", kTriesAtADeath) : "");
    };
    const std::string other = in_child(culprit == Side::Subject ? Side::Reference : Side::Subject);
    source_.use(
        "verdict_on_crash",
        {{"other", other},
         {"culprit", in_child(culprit)},
         {"seconds", fmt::format("{}", hung_after > 0 ? std::ceil(hung_after) : kSecondsToDie)},
         {"gibibytes", std::to_string(kMemoryGiB)}});
  }

  const Finding& finding_;
  const Evidence& evidence_;
  const RunResults& run_;
  bool traces_;  ///< the subject runs on `inputs()`, and is judged on `other_inputs()`
  CallSource call_;
  Source source_;
};

}  // namespace
}  // namespace repro

bool has_repro(const Finding& finding) {
  return repro::module_of(finding.pair.subject) != nullptr ||
         repro::module_of(finding.pair.reference) != nullptr;
}

std::string repro_script(const Finding& finding, const RunResults& run) {
  return repro::ScriptWriter(finding, run).write();
}

}  // namespace conform
