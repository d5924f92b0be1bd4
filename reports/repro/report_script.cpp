#include "reports/repro/report_script.h"

#include "core/text.h"
#include "reports/repro/brief.h"
#include "reports/repro/proof_script.h"

namespace conform::repro {
namespace {

/// What is printed of a result beside its layout.
std::string further_facts(const Mismatch& mismatch, bool both_hold_data) {
  if (contains(mismatch.symptom, "flags")) return ", x.is_conj(), x.is_neg(), x.requires_grad";
  return is_about_data(mismatch.kind) && both_hold_data ? ", x, arguments" : "";
}

void write_fake_side(const Mode& mode, Source& source) {
  const bool has_dispatcher = mode.name == "dynamo" || mode.name.ends_with(" on");
  if (has_dispatcher)
    source.add_import("from torch._dispatch.python import enable_python_dispatcher");
  source.use("brief_fake", {{"fallback", mode.name == "dynamo" ? "True" : "False"},
                            {"static", mode.symbolic ? "False" : "True"},
                            {"dispatcher", has_dispatcher ? ", enable_python_dispatcher()" : ""}});
}

/// Prints what each side makes of the call. One that raises or dies comes last.
std::string side_by_side_script(const Finding& finding, const RunResults& run) {
  const std::string eager = R"(print("eager:", facts(inputs())))";
  Brief brief(finding, run.imports, /*symints=*/false);
  const Evidence& evidence = brief.evidence;
  const bool is_eagers = evidence.mismatch.place.culprit == Side::Reference;
  const bool is_decomposed = finding.pair.subject == "torch-decomp" && !is_eagers;
  brief.write_inputs();
  if (is_decomposed) brief.name_operator();
  brief.write_program("");
  brief.source.use("brief_facts",
                   {{"more", further_facts(evidence.mismatch, is_decomposed || is_eagers)}});
  if (evidence.reference.returned() || is_eagers) brief.source.add(eager);
  if (is_eagers) return brief.text();
  if (is_decomposed || finding.pair.subject == "torch-meta") {
    brief.source.use(is_decomposed ? "brief_decomposed" : "brief_meta");
  } else {
    write_fake_side(evidence.mode, brief.source);
  }
  if (!evidence.reference.returned())
    brief.source.add(is_decomposed ? "op = " + brief.operator_expression() + "\n" + eager : eager);
  return brief.text();
}

}  // namespace

std::string report_script(const Finding& finding, const RunResults& run) {
  if (finding.proof && finding.proof->finding == finding.id() && !finding.proof->script.empty())
    return finding.proof->script;
  if (!has_brief_script(finding)) return "";
  const Evidence& evidence = finding.ordinary();
  const bool is_inductor = finding.pair.subject == "torch-inductor";
  const bool needs_compiling =
      is_inductor || finding.pair.subject == "torch-aot" || evidence.resized;
  if (!needs_compiling || evidence.mismatch.place.culprit == Side::Reference)
    return side_by_side_script(finding, run);
  const std::vector<Program> programs = programs_for(finding);
  Program program = finding.kind() == Kind::Value ? programs.back() : programs.front();
  program.backend = is_inductor ? Backend::Inductor : Backend::Aot;
  return proof_script(finding, program, run.imports);
}

}  // namespace conform::repro
