#include "reports/repro/script.h"

#include <fmt/core.h>

#include <algorithm>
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

constexpr std::string_view kTorch = "torch-";
constexpr int kMemoryGiB = 4;

/// What the run gave a call that hung, and ample time for one that died.
long seconds_allowed(const Outcome& crashed) {
  const std::string rest(without_prefix(crashed.message, "hung for "));
  return rest == crashed.message ? 60 : std::max(1L, std::strtol(rest.c_str(), nullptr, 10));
}

/// Whether PyTorch is all that it takes to run the implementation, an exporter's packages aside.
bool is_of_pytorch(std::string_view name) { return name.starts_with(kTorch) || name == "onnx"; }

/// `--import` means the same here as in the worker, wherever the script is run from.
std::string import_statements(const std::string& target, Source& source) {
  std::error_code ignored;
  const std::string path = python_string(fs::absolute(target, ignored).lexically_normal().string());
  if (target.ends_with(".so")) return fmt::format("torch.ops.load_library({})", path);
  if (target.ends_with(".py")) {
    source.use("import_file");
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
        traces_(evidence_.resized && runs(Side::Subject, "torch-symbolic")),
        call_(evidence_.resized && !traces_ ? *evidence_.resized : evidence_.call, needs()) {}

  std::string write() && {
    source_.add_import("import torch");
    write_set_up();
    call_.write(source_, traces_ ? evidence_.resized : std::nullopt);
    const Check check = write_check(evidence_, call_, sizes(), source_);
    call_.write_run(source_);
    write_verdict(check);
    // Python ends with status 1 on any error, which here would pass for the bug.
    return fmt::format(R"({}
import sys

sys.excepthook = lambda *error: sys.__excepthook__(*error) or sys.exit(2)

{}

{}print("The bug lives." if bug else "The bug is gone.")
sys.exit(1 if bug else 0)
)",
                       docstring(finding_, run_), source_.imports(), source_.body());
  }

 private:
  const std::string& name_of(Side side) const {
    return side == Side::Subject ? finding_.pair.subject : finding_.pair.reference;
  }

  /// Whether the script runs that side; else it holds the side's recorded outcome.
  bool is_live(Side side) const {
    const std::string& name = name_of(side);
    if (evidence_.moved) return name == "torch-fake" || name == "torch-symbolic";
    return is_of_pytorch(name);
  }

  bool runs(Side side, std::string_view name) const {
    return is_live(side) && name_of(side) == name;
  }
  bool runs(std::string_view name) const {
    return runs(Side::Subject, name) || runs(Side::Reference, name);
  }

  CallNeeds needs() const {
    const bool has_own_device = runs("torch-meta") || runs("torch-cuda");
    return {.on_cpu = has_own_device || runs("torch-cpu") || runs("torch-decomp") || runs("onnx"),
            .symints = runs("torch-symbolic"),
            .other_operator = runs("torch-decomp"),
            .other_device = has_own_device};
  }

  Sizes sizes() const {
    if (traces_) return Sizes::Traced;
    if (runs("torch-symbolic")) return Sizes::Hinted;
    return runs("torch-fake") ? Sizes::MaybeOpen : Sizes::Concrete;
  }

  void write_set_up() {
    std::vector<std::string> statements;
    for (const std::string& target : run_.imports) {
      statements.push_back(import_statements(target, source_));
    }
    // The order of a sum depends on the threads, and a thread pool does not survive a fork.
    if (finding_.kind() == Kind::Value || finding_.kind() == Kind::Crash) {
      statements.emplace_back("torch.set_num_threads(1)");
    }
    source_.add(join(statements, "\n"));
  }

  /// "self.size(0)", or a SymInt argument, among the script's `arguments`.
  std::string pinned_size() const {
    const std::string& pinned = evidence_.mismatch.place.argument;
    const std::size_t method = pinned.rfind(".size(");
    std::string variable =
        fmt::format("arguments[{}]", python_string(call_.variable(pinned.substr(0, method))));
    if (method == std::string::npos) return variable;
    const std::string dim = pinned.substr(pinned.rfind('(') + 1);
    return fmt::format("{}.size({})", variable, std::strtol(dim.c_str(), nullptr, 10));
  }

  std::string contexts(Side side) {
    if (side == Side::Subject && evidence_.mode.name.ends_with("off")) return "mode";
    source_.use("python_dispatcher");
    return "mode, enable_python_dispatcher()";
  }

  /// Defines the function that runs a side, and returns its name.
  std::string write_side(Side side) {
    const std::string& name = name_of(side);
    std::string function = "torch_" + std::string(without_prefix(name, kTorch));
    std::string snippet = function;
    Source::Blanks blanks{{"inputs", traces_ ? "other_inputs" : "inputs"}, {"device", ""}};
    if (call_.takes_device()) {
      blanks["device"] =
          fmt::format(", device=torch.device(\"{}\")", name == "torch-meta" ? "meta" : "cuda:0");
    }
    if (name == "torch-symbolic") blanks["contexts"] = contexts(side);
    if (traces_ && side == Side::Subject) {
      const bool pins = finding_.kind() == Kind::Specializes;
      snippet += pins ? "_pins" : "_elsewhere";
      if (pins) blanks["size"] = pinned_size();
    }
    source_.use(snippet, blanks);
    return function;
  }

  /// An expression for a side's outcome.
  std::string outcome(Side side, const Check& check) {
    if (is_live(side)) return write_side(side) + "()";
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
    const auto in_child = [&](Side side) {
      return fmt::format("dies({}, {})", label(side),
                         is_live(side) ? write_side(side) : "lambda: " + outcome(side, check));
    };
    const Side culprit = evidence_.mismatch.place.culprit.value_or(
        evidence_.subject.status == Status::Crashed ? Side::Subject : Side::Reference);
    source_.use("verdict_on_crash",
                {{"other", in_child(culprit == Side::Subject ? Side::Reference : Side::Subject)},
                 {"culprit", in_child(culprit)},
                 {"seconds", std::to_string(seconds_allowed(outcome_of(evidence_, culprit)))},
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
  return repro::is_of_pytorch(finding.pair.subject) || repro::is_of_pytorch(finding.pair.reference);
}

std::string repro_script(const Finding& finding, const RunResults& run) {
  return repro::ScriptWriter(finding, run).write();
}

}  // namespace conform
