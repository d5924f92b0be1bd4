#include "harness/campaign/prove.h"

#include <algorithm>
#include <mutex>

#include "harness/edit/call_edits.h"
#include "reports/ranking.h"
#include "reports/repro/brief.h"
#include "reports/repro/proof_script.h"

namespace conform {
namespace {

using repro::Backend;
using repro::Program;

class Prover {
 public:
  Prover(Sides& sides, const Finding& finding, const Deadline& end)
      : compiler_(sides["torch-aot"]), finding_(finding), end_(end) {
    backends_ = {Backend::Aot, Backend::Dynamo, Backend::FullGraph, Backend::Export};
    if (sides.workbench().has("torch-inductor"))
      backends_.insert(backends_.begin(), Backend::Inductor);
  }

  /// The worst that any of its programs comes to.
  std::optional<std::pair<Proof, Program>> worst() {
    std::optional<std::pair<Proof, Program>> worst;
    for (Program program : repro::programs_for(finding_)) {
      const std::optional<Proof> proof = tried(program);
      if (must_stop(end_)) return std::nullopt;
      if (proof && (!worst || proof->impact > worst->first.impact)) worst = {*proof, program};
      if (worst && worst->first.impact == Impact::Wrong) break;
    }
    return worst;
  }

 private:
  bool is_about_an_error() const { return severity(finding_.kind()) == Severity::Medium; }

  /// "agrees", "differs", "raises" or "dies"; "invalid" if it is not the compiler's doing.
  std::string ending(Program program, Backend backend) {
    program.backend = backend;
    const std::string script = repro::proof_script(finding_, program, {});
    if (script.empty() || must_stop(end_)) return "invalid";
    const std::string question = dump_json({{"script", script}});
    const Call no_call = Call::with_defaults(finding_.evidence.call.schema);
    const Outcome answer =
        compiler_.run({.call = no_call,
                       .time_left = end_ ? Seconds(*end_ - Clock::now()).count() : HUGE_VAL,
                       .question = question});
    if (answer.status == Status::Crashed) return answer.hung_after > 0 ? "invalid" : "dies";
    return answer.returned() ? Json::parse(answer.message).get<std::string>() : "invalid";
  }

  Impact impact_of(const std::string& end, const Program& program, Backend backend) {
    if (end == "differs") return Impact::Wrong;
    if (end != "raises" && end != "dies") return Impact::None;
    if (backend != Backend::Export && backend != Backend::FullGraph) return Impact::Error;
    // These refuse much on purpose, whatever the kernel answers.
    const bool is_this_faults =
        is_about_an_error() || ending(program.without_use(), backend) == "agrees";
    return is_this_faults ? Impact::Break : Impact::None;
  }

  /// Leaves `program` as the proof has it.
  std::optional<Proof> tried(Program& program) {
    if (program.has_baseline && ending(program, Backend::None) != "agrees") return std::nullopt;
    Proof proof{.finding = finding_.id()};
    for (const Backend backend : backends_) {
      std::string end = ending(program, backend);
      // Values that differ without any use of the result are some other fault's, or nobody's.
      if (end == "differs" && program.compares_values && !repro::is_about_data(finding_.kind()) &&
          ending(program.without_use(), backend) == "differs") {
        program.compares_values = false;
        return tried(program);
      }
      const Impact impact = impact_of(end, program, backend);
      const bool is_beside_the_point = end == "raises" && impact == Impact::None;
      proof.endings.emplace_back(repro::name(backend), is_beside_the_point ? "invalid" : end);
      if (impact <= proof.impact) continue;
      // The script will have a process of its own, in which nothing else has been compiled.
      compiler_.restart();
      if (ending(program, backend) != end) continue;
      proof.impact = impact;
      program.backend = backend;
      program.dies = end == "dies";
    }
    return proof;
  }

  Implementation& compiler_;
  const Finding& finding_;
  Deadline end_;
  std::vector<Backend> backends_;
};

/// If its best member does little harm, another form of the call still may.
std::optional<Proof> proof_of_group(std::vector<const Finding*> members, const RunResults& run,
                                    Sides& sides, const Deadline& end) {
  std::ranges::sort(members, stands_better_for_group);
  const Finding* best = members.front();
  const auto other = std::ranges::find_if(members, [&](const Finding* one) {
    return one->op() != best->op() || one->kind() != best->kind();
  });
  std::optional<Proof> worst;
  for (const Finding* finding : {best, other == members.end() ? nullptr : *other}) {
    if (finding == nullptr || (worst && worst->impact >= Impact::Error)) break;
    auto found = Prover(sides, *finding, end).worst();
    if (!found || (worst && worst->impact >= found->first.impact)) continue;
    auto& [proof, program] = *found;
    if (proof.impact > Impact::None)
      proof.script = repro::proof_script(*finding, program, run.imports);
    if (proof.impact == Impact::None || !proof.script.empty()) worst = proof;
  }
  return worst;
}

}  // namespace

bool can_be_proved(const Finding& finding) {
  const Evidence& evidence = finding.ordinary();
  return repro::has_brief_script(finding) && is_all_on_cpu(evidence.call) && !evidence.is_hang();
}

std::map<std::string, Proof> prove_groups(const std::vector<Finding>& findings,
                                          const RunResults& run, const CheckSettings& settings,
                                          const Workbench& workbench, const OnProved& on_proved) {
  std::map<std::string, std::vector<const Finding*>> members;
  for (const Finding& finding : findings) members[finding.group()].push_back(&finding);
  std::vector<std::vector<const Finding*>> groups;
  std::vector<Task> tasks;
  for (auto& [group, some] : members) {
    tasks.push_back({some[0]->evidence.call.schema, some[0]->pair});
    groups.push_back(std::move(some));
  }
  std::mutex mutex;
  std::map<std::string, Proof> proofs;
  const auto prove = [&](std::size_t index, Sides& sides, const Deadlines& deadlines) {
    std::optional<Proof> proof = proof_of_group(groups[index], run, sides, deadlines.run);
    const std::lock_guard lock(mutex);
    if (proof) proofs[groups[index][0]->group()] = *std::move(proof);
    on_proved(*groups[index][0], groups.size());
    return TaskResult{};
  };
  run_tasks(tasks, settings, workbench, {}, prove);
  return proofs;
}

}  // namespace conform
