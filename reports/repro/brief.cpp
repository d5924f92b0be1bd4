#include "reports/repro/brief.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/program_text.h"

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
  std::filesystem::path root = path.parent_path();
  std::string module = target;
  if (target.ends_with(".py")) {
    module = path.stem();
    for (; std::filesystem::exists(root / "__init__.py", ignored); root = root.parent_path())
      module = root.filename().string() + (module == "__init__" ? "" : "." + module);
  }
  return fmt::format("sys.path.insert(0, {}); __import__({})", python_string(root.string()),
                     python_string(module));
}

}  // namespace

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

std::string source_of_case(Finding finding) {
  finding.diagnosis.reset();
  finding.evidence.mismatch.place = {};
  Brief brief(finding, {}, /*symints=*/false);
  brief.write_inputs();
  brief.write_program("");
  return brief.source.imports() + "\n" + brief.source.body("\n\n");
}

Brief::Brief(const Finding& finding, const std::vector<std::string>& imports, bool symints)
    : evidence(finding.ordinary()),
      call_(evidence.call, symints, /*has_data=*/true),
      function_(finding.diagnosis ? finding.diagnosis->public_function : "") {
  source.add_import("import torch");
  std::vector<std::string> statements;
  for (const std::string& target : imports) statements.push_back(brief_import(target, source));
  source.add(join(statements, "\n"));
  is_plain_program_ =
      evidence.call.schema->program && call_.variables().size() == evidence.call.tensors().size();
  source.add(is_plain_program_ ? program_as_function(evidence.call) : call_.set_up());
  if (function_.empty()) function_ = call_.operator_expression();
}

void Brief::write_inputs() {
  call_.write_brief_inputs("inputs", evidence.call, source);
  if (evidence.resized && evidence.mismatch.kind == Kind::Symbolic)
    call_.write_brief_inputs("other_inputs", *evidence.resized, source);
}

void Brief::name_operator() {
  source.add("op = " + call_.operator_expression());
  function_ = "op";
}

void Brief::write_program(const std::string& use) {
  const Place& place = evidence.mismatch.place;
  std::string result = is_plain_program_
                           ? fmt::format("{}({})", function_, join(call_.variables(), ", "))
                           : call_.call_expression(function_);
  if (is_about_an_argument() && !use.empty()) {
    result = fmt::format("[{}, {}][1]", result, call_.variable(place.argument));
  } else if (place.result && !is_about_a_gradient()) {
    result = one_result(result, *place.result);
  }
  source.add(fmt::format(
      "def program({}):\n    {}", join(call_.variables(), ", "),
      use.empty() ? "return " + result : fmt::format("result = {}\n    return {}", result, use)));
}

bool Brief::is_about_an_argument() const {
  return !evidence.mismatch.place.result && index_of(evidence.mismatch.place.argument) >= 0;
}

bool Brief::is_about_a_gradient() const {
  const std::optional<std::size_t> result = evidence.mismatch.place.result;
  return result && !evidence.reference.gradient_at(*result).empty();
}

std::ptrdiff_t Brief::index_of(const std::string& slot) const {
  const std::vector<std::string> names = call_.variables();
  const auto found = std::ranges::find(names, call_.variable(slot));
  return found == names.end() ? -1 : found - names.begin();
}

std::string Brief::text() const {
  std::string script = source.imports() + "\n" + source.body("\n\n");
  const auto lines = [&] { return std::ranges::count(script, '\n'); };
  for (std::size_t at = 0; lines() > kMostBriefLines && (at = script.rfind("\n\n")) != script.npos;)
    script.erase(at, 1);
  return lines() > kMostBriefLines || script.size() > kMostBriefBytes ? "" : script;
}

std::string Brief::one_result(const std::string& results, std::size_t index) {
  if (const auto& program = evidence.call.schema->program;
      program && std::ranges::any_of(program->calls, [](const Call& one) {
        return returns_several(*one.schema);
      })) {
    source.add_import("from torch.utils._pytree import tree_leaves");
    return fmt::format("tree_leaves({})[{}]", results, index);
  }
  const std::vector<Parameter>& declared = evidence.call.schema->results;
  const bool has_list = std::ranges::any_of(declared, [](auto& one) { return one.type.list; });
  if (declared.size() == 1 && !has_list) return results;
  if (declared.size() == 1 || !has_list) return fmt::format("{}[{}]", results, index);
  source.add_import("from torch.utils._pytree import tree_leaves");
  return fmt::format("tree_leaves({})[{}]", results, index);
}

}  // namespace conform::repro
