#include "reports/journal.h"

#include <cmath>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/finding_json.h"

namespace conform {
namespace {

constexpr int kJournalFormat = 1;
constexpr std::size_t kLargestJournalMiB = 1024;

double in_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

template <typename Enum>
Enum named(const Json& json, int count) {
  for (int i = 0; i < count; ++i) {
    if (name(static_cast<Enum>(i)) == json.get<std::string>()) return static_cast<Enum>(i);
  }
  throw InputError("unknown word {}", dump_json(json));
}

Json reach_to_json(const Reach& reach) {
  Json json = Json::object();
  for (const auto& [key, cell] : reach.cells) {
    json["cells"].push_back(Json::array(
        {name(key.first), name(key.second), cell.tensors, in_milliseconds(cell.first_at)}));
  }
  for (const auto& [at, count] : reach.branches)
    json["branches"].push_back(Json::array({in_milliseconds(at), count}));
  for (const auto& [tolerance, error] : reach.half_errors)
    json["half_errors"].push_back(Json::array({tolerance, error}));
  if (reach.worst_share > 0) json["worst_share"] = reach.worst_share;
  return json;
}

Reach reach_from_json(const Json& json) {
  Reach reach{.worst_share = json.value("worst_share", 0.0)};
  for (const Json& cell : json.value("cells", Json())) {
    const DType dtype = find_dtype(cell.at(0).get<std::string>()).value_or(DType::Other);
    reach.cells[{dtype, named<LayoutClass>(cell.at(1), kLayoutClasses)}] = {cell.at(2), cell.at(3)};
  }
  for (const Json& point : json.value("branches", Json()))
    reach.branches.emplace_back(point.at(0), point.at(1));
  for (const Json& bin : json.value("half_errors", Json())) {
    reach.half_errors.insert({bin.at(0).get<std::int8_t>(), bin.at(1).get<std::int8_t>()});
  }
  return reach;
}

Endings endings_from_json(const Json& json) {
  constexpr std::int64_t kNone = 0;
  Endings endings{.agreed = json.value("agreed", kNone),
                  .mismatched = json.value("mismatched", kNone),
                  .invalid = json.value("invalid", kNone),
                  .metadata_only = json.value("metadata_only", kNone)};
  const Json details = json.value("details", Json::object());
  const Json counts = json.value("no_verdict", Json::object());
  for (const auto& gap : counts.items())
    endings.add({parse_gap(gap.key()), details.value(gap.key(), "")}, gap.value());
  return endings;
}

TaskResult task_from_json(const Json& json) {
  TaskResult task{{.op = json.at("op"),
                   .pair = {json.at("subject"), json.at("reference")},
                   .status = named<Coverage>(json.at("status"), 3),
                   .reason = json.value("reason", ""),
                   .cases = json.at("cases"),
                   .valid = json.at("valid"),
                   .compared = json.at("compared"),
                   .declined = json.at("declined"),
                   .unconfirmed = json.at("unconfirmed"),
                   .reach = reach_from_json(json.at("reach")),
                   .is_cut_short = json.value("cut_short", false)}};
  task.summary.endings = endings_from_json(json);
  const Json dtypes = json.value("dtypes", Json::object());
  for (const auto& one : dtypes.items()) {
    task.summary.reach.verdicts[find_dtype(one.key()).value_or(DType::Other)] = {
        one.value().at("passed"), one.value().at("failed"), one.value().at("declined")};
  }
  task.summary.loaded_files = json.value("loaded", FileStamps{});
  for (const Json& call : json.value("passed", Json()))
    task.summary.passed.push_back({dump_json(call.at(1)), call.at(0)});
  for (const Json& finding : json.value("fixed", Json()))
    task.summary.fixed.push_back(finding_from_json(finding));
  for (const Json& finding : json.at("findings"))
    task.findings.push_back(finding_from_json(finding));
  return task;
}

std::string heading_line(const RunResults& run) {
  Json json{{"complete", run.complete},
            {"key", run.key},
            {"seed", run.seed},
            {"seconds", in_milliseconds(run.seconds)},
            {"from_files", run.from_files},
            {"versions", run.versions},
            {"imports", run.imports},
            {"python", run.python},
            {"known", run.known},
            {"notes", run.notes}};
  for (const Shard& shard : run.shards)
    json["shards"].push_back(Json::array({shard.index, shard.count, shard.whole}));
  if (!run.other_python.empty()) json["other_python"] = run.other_python;
  if (!run.imported_subjects.empty()) json["imported_subjects"] = run.imported_subjects;
  if (!run.environment.empty()) json["environment"] = run.environment;
  if (run.fails_only_on_regressions) json["only_regressions"] = true;
  if (!run.baseline.empty()) json["baseline"] = run.baseline;
  if (run.changes) json["against"] = run.changes->versions;
  return dump_json({{"format", kJournalFormat}, {"run", json}}) + '\n';
}

void read_heading(const Json& json, RunResults& run) {
  run.complete = json.at("complete");
  run.key = json.at("key");
  run.seed = json.at("seed");
  run.seconds = json.at("seconds");
  run.from_files = json.at("from_files");
  json.at("versions").get_to(run.versions);
  json.at("imports").get_to(run.imports);
  run.python = json.at("python");
  run.known = json.at("known");
  run.other_python = json.value("other_python", "");
  run.imported_subjects = json.value("imported_subjects", std::vector<std::string>{});
  run.environment = json.value("environment", std::vector<std::string>{});
  run.fails_only_on_regressions = json.value("only_regressions", false);
  run.baseline = json.value("baseline", "");
  json.at("notes").get_to(run.notes);
  for (const Json& shard : json.value("shards", Json())) {
    const Shard& added = run.shards.emplace_back(Shard{shard.at(0), shard.at(1), shard.at(2)});
    if (added.index < 1 || added.index > added.count || added.count > kMostShards)
      throw InputError("no such shard");
  }
  if (json.contains("against")) run.changes = Changes{json["against"]};
}

}  // namespace

std::string journal_line(const TaskResult& task) {
  Json json = counts_json(task.summary);
  if (task.summary.is_cut_short) json["cut_short"] = true;
  for (const auto& [gap, gaps] : task.summary.endings.no_verdict) {
    if (!gaps.first_detail.empty()) json["details"][name(gap)] = gaps.first_detail;
  }
  if (!task.summary.loaded_files.empty()) json["loaded"] = task.summary.loaded_files;
  json["reach"] = reach_to_json(task.summary.reach);
  Json& findings = json["findings"] = Json::array();
  for (const Finding& finding : task.findings) findings.push_back(finding_to_json(finding));
  for (const Finding& finding : task.summary.fixed)
    json["fixed"].push_back(finding_to_json(finding));
  std::string text = dump_json(json);
  std::vector<std::string> passed;
  for (const PassedCall& call : task.summary.passed)
    passed.push_back(fmt::format("[{},{}]", dump_json(call.modes), call.arguments));
  if (!passed.empty()) text.insert(text.size() - 1, R"(,"passed":[)" + join(passed, ",") + "]");
  return R"({"task":)" + text + "}\n";
}

std::string journal_text(const RunResults& run) {
  std::string text = heading_line(run);
  for (const auto& [key, task] : run.by_task()) text += journal_line(task);
  if (!run.changes) return text;
  for (const Finding& finding : run.changes->fixed)
    text += dump_json({{"fixed", finding_to_json(finding)}}) + '\n';
  for (const Finding& finding : run.changes->unchecked)
    text += dump_json({{"unchecked", finding_to_json(finding)}}) + '\n';
  return text;
}

std::optional<TaskResult> JournalReader::read(std::string_view line) {
  try {
    const Json json = parse_json(line);
    if (json.contains("task")) return task_from_json(json["task"]);
    if (json.contains("fixed") || json.contains("unchecked")) {
      Changes& changes = run.changes.value();
      (json.contains("fixed") ? changes.fixed : changes.unchecked)
          .push_back(finding_from_json(json.front()));
    } else {
      require_format(json, kJournalFormat);
      read_heading(json.at("run"), run);
      has_heading = true;
    }
    return std::nullopt;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError("not as conform writes it: {:.200}", error.what());
  }
}

RunResults parse_journal(std::string_view text) {
  JournalReader reader;
  TaskResults tasks;
  std::size_t number = 0;
  for (const std::string_view line : split(text.substr(0, text.rfind('\n') + 1), '\n')) {
    try {
      ++number;
      if (auto task = reader.read(line)) std::swap(tasks[key_of(task->summary)], *task);
    } catch (const InputError& error) {
      throw InputError("line {}: {}", number, error.what());
    }
  }
  if (!reader.has_heading) throw InputError("not the journal of a run");
  reader.run.set_tasks(tasks);
  reader.run.complete &= text.ends_with('\n');
  return std::move(reader.run);
}

RunResults read_results(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  const std::filesystem::path file = is_folder ? path / kJournalName : path;
  if (is_folder && !std::filesystem::exists(file, ignored)) {
    throw InputError("{} is no results folder: it has no {}", path.string(), kJournalName);
  }
  const std::string text = read_text_file(file, kLargestJournalMiB);
  try {
    return parse_journal(text);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

}  // namespace conform
