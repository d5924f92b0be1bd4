#include <fmt/core.h>

#include "core/json.h"
#include "core/program.h"
#include "core/text.h"
#include "core/version.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/finding_json.h"
#include "reports/finding_text.h"
#include "reports/repro/brief.h"
#include "reports/repro/script.h"

namespace conform {
namespace {

constexpr int kSummaryFormat = 1;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json finding_json(const Finding& finding) {
  const std::filesystem::path folder = folder_of(finding);
  Json json{{"id", finding.id()},
            {"op", finding.op()},
            {"subject", finding.pair.subject},
            {"reference", finding.pair.reference},
            {"kind", name(finding.kind())},
            {"severity", name(finding.weight())},
            {"known", finding.known.has_value()},
            {"count", finding.count},
            {"message", finding.evidence.mismatch.message},
            {"case", (folder / "case.json").string()},
            {"repro", has_repro(finding) ? Json((folder / "repro.py").string()) : Json()},
            {"cause", finding.cause()},
            {"symptom", finding.evidence.mismatch.symptom},
            {"needs", finding.needs},
            {"mode", text_or_null(finding.evidence.mode.name)},
            {"garbage", text_or_null(finding.garbage)}};
  json["origin"] = finding.origin() != nullptr ? site_to_json(finding.origin()->site) : Json();
  json["group"] = finding.group();
  json["impact"] = finding.proof ? Json(name(finding.proof->impact)) : Json();
  json["proof"] = has_proof_script(finding) ? Json((folder / "proof.py").string()) : Json();
  json["calls"] = count_of_calls(finding.evidence.call);
  json["since"] = finding.since ? Json(name(*finding.since)) : Json();
  if (!finding.unexcused.empty()) json["unexcused"] = finding.unexcused;
  json["ordinary"] =
      (folder / (has_ordinary_file(finding) ? "ordinary.json" : "case.json")).string();
  if (finding.diagnosis) json["oddities"] = finding.diagnosis->oddities;
  if (const CodeOrigin* origin = finding.origin()) {
    json["origin_op"] = origin->op;
    if (!origin->stage.empty()) json["stage"] = origin->stage;
    for (const Site& site : origin->traceback) json["traceback"].push_back(site_to_json(site));
  }
  if (!finding.modes.empty()) json["modes"] = finding.modes;
  if (!finding.evidence.earlier.empty()) json["earlier_calls"] = finding.evidence.earlier.size();
  if (const auto& seen = finding.evidence.intermittent) {
    json["intermittent"] = {
        {"rate", static_cast<double>(finding.count) / std::max(seen->cases, finding.count)},
        {"reruns", seen->reruns},
        {"shown", seen->shown}};
  }
  if (finding.known) {
    json["reason"] = finding.known->reason;
    json["fault"] = text_or_null(finding.known->fault);
    json["deliberate"] = finding.known->deliberate;
    json["model_labelled"] = finding.known->is_model_labelled;
    json["untriaged"] = finding.known->is_untriaged;
    json["url"] = text_or_null(finding.known->url);
  }
  return json;
}

/// Of an earlier run, so it has no files here.
Json absent_finding_json(const Finding& finding) {
  Json json = finding_json(finding);
  for (const char* file : {"case", "repro", "proof", "ordinary"}) json.erase(file);
  return json;
}

/// An entry a line, so that grep and diff work on the file.
template <typename Entry, typename ToJson>
std::string list_of(const std::vector<Entry>& entries, const ToJson& to_json) {
  std::vector<std::string> lines;
  for (const Entry& entry : entries) lines.push_back("\n    " + dump_json(to_json(entry)));
  return lines.empty() ? "[]" : "[" + join(lines, ",") + "\n  ]";
}

}  // namespace

Json counts_json(const OpSummary& op) {
  Json json{{"op", op.op},
            {"subject", op.pair.subject},
            {"reference", op.pair.reference},
            {"status", name(op.status)},
            {"cases", op.cases},
            {"valid", op.valid},
            {"compared", op.compared},
            {"declined", op.declined},
            {"unconfirmed", op.unconfirmed}};
  if (const Endings& endings = op.endings; endings.total() == op.cases) {
    json["agreed"] = endings.agreed;
    json["mismatched"] = endings.mismatched;
    json["invalid"] = endings.invalid;
    json["no_verdict"] = Json::object();
    for (const auto& [gap, gaps] : endings.no_verdict) json["no_verdict"][name(gap)] = gaps.count;
    if (endings.is_mostly_unjudged()) json["mostly_without_verdict"] = true;
    if (endings.metadata_only > 0) json["metadata_only"] = endings.metadata_only;
  }
  if (op.status != Coverage::Checked || !op.reason.empty()) json["reason"] = op.reason;
  for (const auto& [dtype, of] : op.reach.verdicts) {
    json["dtypes"][name(dtype)] = {
        {"passed", of.passed}, {"failed", of.failed}, {"declined", of.declined}};
  }
  if (op.reach.branch_count() > 0) json["branches"] = op.reach.branch_count();
  return json;
}

std::string summary_json(const RunResults& run) {
  Json versions{{"conform", version()}};
  for (const auto& [part, version] : run.versions) versions[part] = version;
  const auto with_age = [&](const Finding& finding) {
    Json json = finding_json(finding);
    if (std::ranges::count(run.imported_subjects, finding.pair.subject) > 0)
      json["source"] = repro::source_of_case(finding);
    if (run.changes) json["new"] = !finding.is_old;
    return json;
  };
  std::vector<std::string> ranking;
  for (const Cause& cause : fold_by_cause(run.findings, Severity::Low, Folding::AcrossOverloads)) {
    if (cause.shown().weight() > Severity::Low) ranking.push_back(cause.shown().id());
  }
  const std::string changes =
      run.changes ? fmt::format(",\n  \"against\": {},\n  \"fixed\": {},\n  \"unchecked\": {}",
                                dump_json(run.changes->versions),
                                list_of(run.changes->fixed,
                                        run.baseline.empty() ? absent_finding_json : finding_json),
                                list_of(run.changes->unchecked, absent_finding_json))
                  : "";
  return fmt::format(R"({{
  "format": {},
  "complete": {},
  "seed": {},
  "seconds": {:.3f},
  "versions": {},
  "notes": {},
  "ranking": {},
  "ops": {},
  "findings": {}{}
}}
)",
                     kSummaryFormat, run.complete, run.seed, run.seconds, dump_json(versions),
                     dump_json(run.notes), dump_json(ranking), list_of(run.ops, counts_json),
                     list_of(run.findings, with_age), changes);
}

}  // namespace conform
