#include "harness/campaign/replay.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "harness/campaign/tally.h"
#include "harness/run/interrupt.h"

namespace conform {
namespace {

struct Batch {
  Task task;
  std::vector<std::pair<const StoredCase*, Call>> cases;
};
using Batches = std::map<std::pair<std::string, Pair>, Batch>;

void add_to_batches(const StoredCase& stored, const PairChoice& flags, const Workbench& workbench,
                    Batches& batches) {
  const Call call = stored.bind(workbench.catalog());
  try {
    for (const Task& task :
         plan_tasks({call.schema}, pair_choice_for(stored.file, flags), workbench)) {
      batches.try_emplace({call.op(), task.pair}, Batch{task})
          .first->second.cases.emplace_back(&stored, call);
    }
  } catch (const InputError& error) {
    throw InputError("{}: {}", stored.path.string(), error.what());
  }
}

TaskResult run_batch(const Batch& batch, Collector::Keep keep, Sides& sides,
                     std::set<const StoredCase*>& shown) {
  if (batch.task.skipped) return skipped(batch.task, *batch.task.skipped);
  Examiner examiner(sides[batch.task.pair.subject], sides[batch.task.pair.reference]);
  Collector collector(examiner, keep);
  Tally tally(batch.task);
  for (const auto& [stored, call] : batch.cases) {
    if (is_interrupted()) break;
    Verdict verdict = examiner.examine(call);
    tally.count(verdict);
    const auto is_other = [kind = stored->file.kind](const Evidence& one) {
      return one.mismatch.kind != kind;
    };
    if (!std::ranges::all_of(verdict.evidence, is_other)) {
      shown.insert(stored);
      if (keep == Collector::Keep::Smallest) std::erase_if(verdict.evidence, is_other);
    }
    for (const Evidence& evidence : verdict.evidence) collector.add(evidence, /*tampered=*/false);
  }
  TaskResult result{tally.summary()};
  result.findings = collector.finish(result.summary);
  return result;
}

}  // namespace

PairChoice pair_choice_for(const CaseFile& file, const PairChoice& flags) {
  PairChoice choice = flags;
  if (choice.subjects.empty() && file.subject) choice.subjects = {*file.subject};
  // The file's reference cannot stand against itself; that subject gets its usual one.
  if (!choice.reference && std::ranges::count(flags.subjects, file.reference) == 0) {
    choice.reference = file.reference;
  }
  return choice;
}

Replayed replay(const std::vector<StoredCase>& cases, const PairChoice& flags, Collector::Keep keep,
                const Workbench& workbench) {
  Replayed replayed;
  Batches batches;
  std::vector<const StoredCase*> runnable;
  for (const StoredCase& stored : cases) {
    try {
      add_to_batches(stored, flags, workbench, batches);
      runnable.push_back(&stored);
    } catch (const InputError& error) {
      replayed.errors.emplace_back(error.what());
    }
  }
  Sides sides(workbench);
  std::set<const StoredCase*> shown;
  for (const auto& [key, batch] : batches)
    replayed.results.push_back(run_batch(batch, keep, sides, shown));
  for (const StoredCase* stored : runnable) {
    if (stored->file.kind && !shown.contains(stored) && !is_interrupted()) {
      replayed.notes.push_back(
          fmt::format("{} records a finding of kind {}, which does not show here",
                      stored->path.string(), name(*stored->file.kind)));
    }
  }
  return replayed;
}

}  // namespace conform
