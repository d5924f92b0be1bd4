#include "reports/repro/brief.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "core/catalog.h"
#include "core/text.h"
#include "reports/escape.h"
#include "reports/outcome_table.h"
#include "reports/repro/call_source.h"

namespace conform::repro {
namespace {

constexpr std::ptrdiff_t kMostBriefLines = 30;
constexpr std::size_t kMostBriefBytes = 16'000;

std::string brief_import(const std::string& target, Source& source) {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::absolute(target, ignored).lexically_normal();
  if (target.ends_with(".so"))
    return fmt::format("torch.ops.load_library({})", python_string(path.string()));
  source.add_import("import sys");
  const bool is_file = target.ends_with(".py");
  return fmt::format("sys.path.insert(0, {}); __import__({})",
                     python_string(path.parent_path().string()),
                     python_string(is_file ? path.stem().string() : target));
}

/// A view that eager's layout allows, and no other.
std::string flat_view(const TensorResult& tensor) {
  Dims order(tensor.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](auto dim) { return tensor.strides[dim]; });
  if (std::ranges::is_sorted(order)) return "result.view(-1)";
  return fmt::format("result.permute({}).view(-1)", to_string(order));
}

/// The parts that all these scripts have: the inputs, and the program.
class Brief {
 public:
  Brief(const Finding& finding, const std::vector<std::string>& imports, bool symints)
      : evidence(finding.ordinary()),
        call_(evidence.call, symints, /*has_data=*/true),
        function_(finding.diagnosis ? finding.diagnosis->public_function : "") {
    source.add_import("import torch");
    std::vector<std::string> statements;
    for (const std::string& target : imports) statements.push_back(brief_import(target, source));
    source.add(join(statements, "\n"));
    if (function_.empty()) function_ = call_.operator_expression();
  }

  void write_inputs() {
    call_.write_brief_inputs("inputs", evidence.call, source);
    if (evidence.resized && evidence.mismatch.kind == Kind::Symbolic)
      call_.write_brief_inputs("other_inputs", *evidence.resized, source);
  }

  std::string operator_expression() const { return call_.operator_expression(); }

  /// With the operator in a variable, which the script may then give another value.
  void name_operator() {
    source.add("op = " + call_.operator_expression());
    function_ = "op";
  }

  void write_program(const std::string& use) {
    const Place& place = evidence.mismatch.place;
    std::string result = call_.call_expression(function_);
    if (is_about_an_argument() && !use.empty()) {
      result = fmt::format("[{}, {}][1]", result, call_.variable(place.argument));
    } else if (place.result && !is_about_a_gradient()) {
      result = one_result(result, *place.result);
    }
    source.add(fmt::format(
        "def program({}):\n    {}", join(call_.variables(), ", "),
        use.empty() ? "return " + result : fmt::format("result = {}\n    return {}", result, use)));
  }

  bool is_about_an_argument() const {
    return !evidence.mismatch.place.result && index_of(evidence.mismatch.place.argument) >= 0;
  }

  bool is_about_a_gradient() const {
    const std::optional<std::size_t> result = evidence.mismatch.place.result;
    return result && !evidence.reference.gradient_at(*result).empty();
  }

  /// Of a slot's variable among the arguments, or -1.
  std::ptrdiff_t index_of(const std::string& slot) const {
    const std::vector<std::string> names = call_.variables();
    const auto found = std::ranges::find(names, call_.variable(slot));
    return found == names.end() ? -1 : found - names.begin();
  }

  std::string text() const {
    std::string script = source.imports() + "\n" + source.body("\n\n");
    const auto lines = [&] { return std::ranges::count(script, '\n'); };
    for (std::size_t at = 0;
         lines() > kMostBriefLines && (at = script.rfind("\n\n")) != script.npos;)
      script.erase(at, 1);
    return lines() > kMostBriefLines || script.size() > kMostBriefBytes ? "" : script;
  }

  const Evidence& evidence;
  Source source;

 private:
  std::string one_result(const std::string& results, std::size_t index) {
    const std::vector<Parameter>& declared = evidence.call.schema->results;
    const bool has_list = std::ranges::any_of(declared, [](auto& one) { return one.type.list; });
    if (declared.size() == 1 && !has_list) return results;
    if (declared.size() == 1 || !has_list) return fmt::format("{}[{}]", results, index);
    source.add_import("from torch.utils._pytree import tree_leaves");
    return fmt::format("tree_leaves({})[{}]", results, index);
  }

  CallSource call_;
  std::string function_;
};

bool is_dynamic(const Evidence& evidence) {
  return evidence.mode.symbolic || evidence.mode.name == "dynamic";
}

std::string compile_statements(const Brief& brief, Backend backend) {
  const Evidence& evidence = brief.evidence;
  if (backend == Backend::None) return "compiled = program";
  if (backend == Backend::Export) {
    return R"(class Model(torch.nn.Module):
    def forward(self, *arguments): return program(*arguments)
compiled = torch.export.export(Model(), inputs()).run_decompositions().module())";
  }
  std::string options = backend == Backend::Inductor ? ""
                        : backend == Backend::Dynamo ? R"(, backend="eager")"
                                                     : R"(, backend="aot_eager")";
  if (backend == Backend::FullGraph) options += ", fullgraph=True";
  if (is_dynamic(evidence)) options += ", dynamic=True";
  const bool is_traced_first = evidence.mismatch.kind == Kind::Symbolic;
  return fmt::format("compiled = torch.compile(program{}){}", options,
                     is_traced_first ? "\ncompiled(*inputs())" : "");
}

void write_run(Brief& brief, const Program& program) {
  const Evidence& evidence = brief.evidence;
  const Place& place = evidence.mismatch.place;
  Source::Blanks blanks{{"before", ""}, {"after", ""}, {"outcome", "result, arguments"}};
  if (const std::size_t method = place.argument.rfind(".size(");
      evidence.mismatch.kind == Kind::Specializes && method != std::string::npos) {
    blanks["before"] = fmt::format("\n    torch._dynamo.mark_dynamic(arguments[{}], {}",
                                   brief.index_of(place.argument.substr(0, method)),
                                   place.argument.substr(method + std::size(".size")));
  }
  std::string judged = "result";
  if (brief.is_about_an_argument())
    judged = fmt::format("arguments[{}]", brief.index_of(place.argument));
  if (evidence.has_backward && (brief.is_about_a_gradient() || !place.result)) {
    brief.source.add_import("from torch.utils._pytree import tree_leaves");
    blanks["after"] = R"(
    outputs = [x for x in tree_leaves(result) if torch.is_tensor(x) and x.requires_grad]
    torch.autograd.backward(outputs, [((1 + 12 * (3 + torch.arange(x.numel())) % 31) / 32).to(x.dtype).view(x.shape) for x in outputs]))";
    blanks["outcome"] = judged =
        brief.is_about_a_gradient()
            ? fmt::format("arguments[{}].grad",
                          brief.index_of(evidence.reference.gradient_at(*place.result)))
            : "result";
  }
  if (program.compares_one_element)
    blanks["outcome"] = fmt::format("{}.flatten()[{}]", judged, place.element.value_or(0));
  if (!program.compares_values) {
    brief.source.add_import("from torch.utils._pytree import tree_map_only");
    blanks["outcome"] =
        fmt::format("tree_map_only(torch.Tensor, torch.zeros_like, ({}))", blanks["outcome"]);
  }
  brief.source.use("brief_run", blanks);
}

}  // namespace

std::string_view name(Backend backend) {
  constexpr std::string_view kNames[]{"no compiler", "eager",     "aot_eager",
                                      "inductor",    "fullgraph", "export"};
  return kNames[static_cast<int>(backend)];
}

bool has_brief_script(const Finding& finding) {
  const auto is_own = [](const std::string& side) {
    return side.starts_with("torch-") && !contains(side, "@") && side != "torch-cuda";
  };
  const Evidence& evidence = finding.ordinary();
  bool fits = true;
  for_each_tensor(evidence.call, [&](const TensorSpec& tensor) {
    fits &= tensor.can_be_allocated() && tensor.device.is_cpu();
  });
  return fits && is_own(finding.pair.subject) && finding.pair.reference == "torch-cpu" &&
         evidence.earlier.empty() && !evidence.intermittent;
}

std::vector<Program> programs_for(const Finding& finding) {
  const Evidence& evidence = finding.ordinary();
  const Program plain{.compares_values = has_defined_values(*evidence.call.schema),
                      .has_baseline = evidence.reference.returned()};
  const auto using_it = [&](std::initializer_list<std::string> uses) {
    std::vector<Program> programs;
    for (const std::string& use : uses) programs.emplace_back(plain).use = use;
    return programs;
  };
  const Place& place = evidence.mismatch.place;
  const std::optional<Result> result = result_at(evidence.reference, place);
  const auto* tensor = result ? std::get_if<TensorResult>(&*result) : nullptr;
  if (finding.kind() == Kind::Value) {
    std::vector<Program> programs = using_it({"", ""});
    programs[1].compares_one_element = true;
    programs.resize(place.element ? 2 : 1);
    return programs;
  }
  if (!result || (place.result && !evidence.reference.gradient_at(*place.result).empty()))
    return {plain};
  if (tensor == nullptr) return using_it({"torch.tensor(result is None)"});
  switch (finding.kind()) {
    case Kind::Size:
      return using_it({"torch.ones(result.shape)", ""});
    case Kind::DType:
      return using_it({"torch.ones(2, dtype=result.dtype)", ""});
    case Kind::Symbolic:
      return using_it({"torch.ones(result.shape)", flat_view(*tensor)});
    case Kind::Stride:
      return using_it({flat_view(*tensor), "result * 2"});
    case Kind::Alias:
      return using_it({"result.zero_()"});
    default:
      return {plain};
  }
}

std::string proof_script(const Finding& finding, const Program& program,
                         const std::vector<std::string>& imports) {
  const Evidence& evidence = finding.ordinary();
  Brief brief(finding, imports, evidence.mode.symbolic && program.backend != Backend::Export);
  if (program.dies) brief.source.use("brief_in_fork");
  if (finding.pair.subject == "torch-inductor" && program.backend == Backend::Inductor &&
      finding.origin() != nullptr && finding.origin()->stage == "lowering") {
    brief.source.add_import("import torch._inductor.config");
    brief.source.use("brief_vector_code");
  }
  brief.write_inputs();
  brief.write_program(program.use);
  Source::Blanks blanks{{"compile", compile_statements(brief, program.backend)}};
  if (!program.has_baseline) {
    brief.source.use(evidence.reference.refused() ? "brief_refused" : "brief_deadly", blanks);
    return brief.text();
  }
  write_run(brief, program);
  blanks["inputs"] = finding.kind() == Kind::Symbolic ? "other_inputs" : "inputs";
  // Far above any rounding, unless the finding has worked out what that may be.
  const std::string tolerances =
      program.compares_one_element
          ? fmt::format("rtol=0, atol={}", to_python(evidence.mismatch.place.tolerance))
          : "rtol=0.1, atol=0.01";
  blanks["check"] =
      fmt::format("torch.testing.assert_close(actual, expected, {}, equal_nan=True)", tolerances);
  brief.source.use("brief_compiled", blanks);
  return brief.text();
}

std::string brief_script(const Finding& finding, const RunResults& run) {
  if (finding.proof && finding.proof->finding == finding.id() && !finding.proof->script.empty())
    return finding.proof->script;
  const Evidence& evidence = finding.ordinary();
  const std::string& subject = finding.pair.subject;
  if (!has_brief_script(finding)) return "";
  const bool is_eagers = evidence.mismatch.place.culprit == Side::Reference;
  if (!is_eagers && (subject == "torch-aot" || subject == "torch-inductor" || evidence.resized)) {
    Program program = programs_for(
        finding)[finding.kind() == Kind::Value && evidence.mismatch.place.element ? 1 : 0];
    program.backend = subject == "torch-inductor" ? Backend::Inductor : Backend::Aot;
    return proof_script(finding, program, run.imports);
  }
  Brief brief(finding, run.imports, /*symints=*/false);
  brief.write_inputs();
  if (subject == "torch-decomp") brief.name_operator();
  brief.write_program("");
  const bool shows_data = is_about_data(finding.kind());
  const std::string more = !shows_data                              ? ""
                           : subject == "torch-decomp" || is_eagers ? R"(, x, arguments)"
                                                                    : "";
  brief.source.use("brief_facts", {{"more", contains(evidence.mismatch.symptom, "flags")
                                                ? ", x.is_conj(), x.is_neg(), x.requires_grad"
                                                : more}});
  const std::string eager = R"(print("eager:", facts(inputs())))";
  // The side that raises or dies comes last.
  if (evidence.reference.returned() || is_eagers) brief.source.add(eager);
  if (is_eagers) return brief.text();
  const bool has_dispatcher = evidence.mode.name == "dynamo" || evidence.mode.name.ends_with(" on");
  if (has_dispatcher)
    brief.source.add_import("from torch._dispatch.python import enable_python_dispatcher");
  brief.source.use(subject == "torch-decomp" ? "brief_decomposed"
                   : subject == "torch-meta" ? "brief_meta"
                                             : "brief_fake",
                   {{"fallback", evidence.mode.name == "dynamo" ? "True" : "False"},
                    {"static", evidence.mode.symbolic ? "False" : "True"},
                    {"dispatcher", has_dispatcher ? ", enable_python_dispatcher()" : ""}});
  if (!evidence.reference.returned())
    brief.source.add(
        subject == "torch-decomp" ? "op = " + brief.operator_expression() + "\n" + eager : eager);
  return brief.text();
}

}  // namespace conform::repro
