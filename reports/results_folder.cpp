#include "reports/results_folder.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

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
constexpr std::string_view kFindingFiles[]{"case.json", "repro.py", "bug.md"};
constexpr std::string_view kDigestsName = ".conform-digests";

[[noreturn]] void refuse_to_overwrite(const fs::path& path) {
  throw InputError("{} was not written by conform and would be overwritten: choose another --out",
                   path.string());
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

const fs::path& made_writable(const fs::path& folder) {
  create_writable_folder(folder);
  return folder;
}

std::uint64_t digest_of_file(const fs::path& path) {
  std::uint64_t digest = stable_hash("");
  std::array<char, 1 << 13> block{};
  for (std::ifstream file(path, std::ios::binary); file;) {
    file.read(block.data(), block.size());
    digest = stable_hash(std::string_view(block.data(), file.gcount()), digest);
  }
  return digest;
}

std::string digest_line(const fs::path& file, std::uint64_t digest) {
  return fmt::format("{:016x} {}\n", digest, file.string());
}

}  // namespace

WrittenFiles::WrittenFiles(fs::path folder) : folder_(std::move(folder)) {
  if (!is_there(folder_ / kDigestsName)) return;
  std::istringstream lines(read_text_file(folder_ / kDigestsName));
  std::uint64_t digest = 0;
  for (std::string file; std::getline(lines >> std::hex >> digest >> std::ws, file);)
    digests_[file].insert(digest);
}

bool WrittenFiles::may_be_edited(const fs::path& file) const {
  const fs::path path = folder_ / file;
  return is_there(path) && !(was_written(file) && fs::is_regular_file(path) &&
                             digests_.at(file).contains(digest_of_file(path)));
}

void WrittenFiles::write(const fs::path& file, std::string_view text) {
  const fs::path path = folder_ / file;
  const std::uint64_t digest = stable_hash(text);
  if (may_be_edited(file) && !(fs::is_regular_file(path) && digest_of_file(path) == digest)) {
    fs::path kept = path;
    for (int number = 1; is_there(kept); ++number)
      kept = fmt::format("{}.kept-{}", path.string(), number);
    std::error_code error;
    fs::rename(path, kept, error);
    if (error) throw InputError("cannot write {}: {}", kept.string(), error.message());
    set_aside_.push_back(kept);
  }
  change(file, digest, [&] { write_text_file(path, text); });
}

void WrittenFiles::append(const fs::path& file, std::string_view text) {
  change(file, stable_hash(text, *digests_.at(file).begin()),
         [&] { append_to_file(folder_ / file, text); });
}

void WrittenFiles::change(const fs::path& file, std::uint64_t digest,
                          const std::function<void()>& write) {
  // The digest goes first, so that a killed run leaves no file that passes for edited.
  if (!is_there(folder_ / kDigestsName)) tidy();
  append_to_file(folder_ / kDigestsName, digest_line(file, digest));
  write();
  digests_[file] = {digest};
}

void WrittenFiles::remove(const fs::path& file) {
  std::error_code error;
  fs::remove(folder_ / file, error);
  if (!error) digests_.erase(file);
}

void WrittenFiles::tidy() const {
  std::string text;
  for (const auto& [file, digests] : digests_) {
    for (const std::uint64_t digest : digests) text += digest_line(file, digest);
  }
  write_text_file(folder_ / kDigestsName, text);
}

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
  const std::uint64_t digest = stable_hash(case_text + finding.garbage);
  const auto [earlier, is_first] = written_.try_emplace(finding.id());
  if (earlier->second == digest) return;
  const fs::path place = folder_of(finding);
  const fs::path folder = path_ / place;
  // bug.md is written first and removed last, so it vouches for the other two.
  if (is_first && !files_.was_written(place / "bug.md") &&
      !has_signature(folder / "bug.md", kBugReportSignature)) {
    for (const std::string_view file : kFindingFiles) {
      if (is_there(folder / file)) refuse_to_overwrite(folder / file);
    }
  }
  create_writable_folder(folder);
  remove_drafts(folder);
  const std::string repro = has_repro(finding) ? repro_script(finding, run) : "";
  files_.write(place / "bug.md", bug_report(finding, run, repro));
  files_.write(place / "case.json", case_text);
  if (!repro.empty()) files_.write(place / "repro.py", repro);
  earlier->second = digest;
}

void ResultsFolder::add(const TaskResult& task, const RunResults& run) {
  for (const Finding& finding : task.findings) write_finding(finding, run);
  files_.append(kJournalName, journal_line(task));
}

void ResultsFolder::write(const RunResults& run) {
  // In this order, a file names only files that exist, and a run whose reports could not all be
  // written can still be resumed.
  for (const Finding& finding : run.findings) write_finding(finding, run);
  files_.write("summary.json", summary_json(run));
  files_.write("junit.xml", junit_xml(run, fail_on_));
  files_.write("summary.md", summary_markdown(run, fail_on_));
  files_.write("report.html", report_html(run, fail_on_));
  files_.write(kJournalName, journal_text(run));
  files_.tidy();
}

void ResultsFolder::remove_other_findings(const RunResults& run) {
  std::set<std::string> kept;
  for (const Finding& finding : run.findings) kept.insert(finding.id());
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
