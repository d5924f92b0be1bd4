#include "reports/repro/proof_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/catalog.h"
#include "reports/outcome_table.h"
#include "reports/repro/brief.h"

namespace conform::repro {
namespace {

/// A view that eager's layout allows, and no other.
std::string flat_view(const TensorResult& tensor) {
  Dims order(tensor.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](auto dim) { return tensor.strides[dim]; });
  if (std::ranges::is_sorted(order)) return "result.view(-1)";
  return fmt::format("result.permute({}).view(-1)", to_string(order));
}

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
    blanks["before"] = fmt::format("\n    torch._dynamo.mark_dynamic(arguments[{}], {})",
                                   brief.index_of(place.argument.substr(0, method)),
                                   std::atoi(&place.argument[method + std::size(".size")]));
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
    // An export of a call that eager does not take says nothing.
    if (program.backend == Backend::Export) return "";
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

}  // namespace conform::repro
