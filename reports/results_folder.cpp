#include "reports/results_folder.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/case_file.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "reports/documents.h"
#include "reports/finding_text.h"
#include "reports/journal.h"
#include "reports/repro/script.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, std::string_view> kSignatures[]{
    {kJournalName, kJournalSignature},
    {"summary.json", kSummarySignature},
    {"summary.md", kMarkdownSignature},
    {"junit.xml", kJUnitSignature},
    {"report.html", kHtmlSignature}};
constexpr std::string_view kFindingFiles[]{"case.json", "ordinary.json", "repro.py", "proof.py",
                                           "bug.md"};

[[noreturn]] void refuse_to_overwrite(const fs::path& path) {
  throw InputError("{} was not written by conform and would be overwritten: choose another --out",
                   path.string());
}

/// What only the baseline has was found by this run, and has no folder elsewhere.
std::vector<const Finding*> with_folders(const RunResults& run) {
  std::vector<const Finding*> all;
  for (const Finding& finding : run.findings) all.push_back(&finding);
  if (run.baseline.empty() || !run.changes) return all;
  for (const Finding& finding : run.changes->fixed) all.push_back(&finding);
  return all;
}

const fs::path& made_writable(const fs::path& folder) {
  create_writable_folder(folder);
  return folder;
}

}  // namespace

bool has_signature(const fs::path& file, std::string_view signature) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;
  std::array<char, 1024> head{};
  std::ifstream stream(file, std::ios::binary);
  stream.read(head.data(), head.size());
  return contains(std::string_view(head.data(), stream.gcount()), signature);
}

ResultsFolder::ResultsFolder(fs::path path, Severity fail_on)
    : path_(std::move(path)), fail_on_(fail_on), lock_(made_writable(path_)), files_(path_) {
  if (!lock_.is_held())
    throw InputError("another run is writing to '{}': choose another --out", path_.string());
  for (const auto& [file, signature] : kSignatures) {
    if (is_there(path_ / file) && !files_.was_written(file) &&
        !has_signature(path_ / file, signature))
      refuse_to_overwrite(path_ / file);
  }
  if (is_there(path_ / "findings")) create_writable_folder(path_ / "findings");
  remove_drafts(path_);
}

std::optional<RunResults> ResultsFolder::unfinished_run(const std::string& key) const {
  const std::string heading = fmt::format(R"({}false,"key":"{}")", kJournalSignature, key);
  if (key.empty() || !has_signature(path_ / kJournalName, heading)) return std::nullopt;
  try {
    return read_results(path_);
  } catch (const InputError&) {
    return std::nullopt;  // damaged from outside: the run is made anew
  }
}

void ResultsFolder::write_finding(const Finding& finding, const RunResults& run) {
  const std::string case_text = to_text(case_file_of(finding));
  const std::string ordinary_text =
      has_ordinary_file(finding) ? to_text(case_file_of(with_ordinary_case(finding))) : "";
  const std::string proof = finding.proof ? finding.proof->script : "";
  const std::uint64_t digest =
      stable_hash(join({case_text, ordinary_text, finding.garbage, finding.group(),
                        finding.proof ? "proved" : "", proof},
                       " "));
  const auto [earlier, is_first] = written_.try_emplace(finding.id());
  if (earlier->second == digest) return;
  const fs::path place = folder_of(finding);
  const fs::path folder = path_ / place;
  // bug.md is written first and removed last, so it vouches for the others.
  if (is_first && !files_.was_written(place / "bug.md") &&
      !has_signature(folder / "bug.md", kBugReportSignature)) {
    for (const std::string_view file : kFindingFiles) {
      if (is_there(folder / file)) refuse_to_overwrite(folder / file);
    }
  }
  create_writable_folder(folder);
  remove_drafts(folder);
  files_.write(place / "bug.md", bug_report(finding, run));
  files_.write(place / "case.json", case_text);
  if (has_repro(finding)) files_.write(place / "repro.py", repro_script(finding, run));
  for (const auto& [file, text] :
       {std::pair("ordinary.json", ordinary_text), {"proof.py", proof}}) {
    if (!text.empty()) {
      files_.write(place / file, text);
    } else if (!files_.may_be_edited(place / file)) {
      files_.remove(place / file);
    }
  }
  earlier->second = digest;
}

void ResultsFolder::add(const TaskResult& task, const RunResults& run) {
  for (const Finding& finding : task.findings) write_finding(finding, run);
  files_.append(kJournalName, journal_line(task));
}

void ResultsFolder::write(const RunResults& run) {
  // In this order, a file names only files that exist, and a run whose reports could not all be
  // written can still be resumed.
  for (const Finding* finding : with_folders(run)) write_finding(*finding, run);
  files_.write("summary.json", summary_json(run));
  files_.write("junit.xml", junit_xml(run, fail_on_));
  files_.write("summary.md", summary_markdown(run, fail_on_));
  files_.write("report.html", report_html(run, fail_on_));
  files_.write(kJournalName, journal_text(run));
  files_.tidy();
}

void ResultsFolder::remove_other_findings(const RunResults& run) {
  std::set<std::string> kept;
  for (const Finding* finding : with_folders(run)) kept.insert(finding->id());
  std::error_code ignored;
  const std::set<fs::path> folders(fs::directory_iterator(path_ / "findings", ignored), {});
  // Whatever a user has put beside or among the findings stays.
  for (const fs::path& folder : folders) {
    const std::string id = folder.filename().string();
    const bool named_by_id = id.size() == 8 && id.find_first_not_of("0123456789abcdef") == id.npos;
    if (!named_by_id || kept.contains(id) || fs::is_symlink(folder, ignored)) continue;
    remove_drafts(folder);
    const fs::path place = fs::path("findings") / id;
    const auto may_be_edited = [&](std::string_view file) {
      return files_.may_be_edited(place / file);
    };
    if (std::ranges::any_of(kFindingFiles, may_be_edited)) continue;
    for (const std::string_view file : kFindingFiles) files_.remove(place / file);
    rmdir(folder.c_str());
  }
  files_.tidy();
}

}  // namespace conform
