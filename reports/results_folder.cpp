#include "reports/results_folder.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <set>

#include "core/case_file.h"
#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "reports/documents.h"
#include "reports/finding_text.h"
#include "reports/repro/script.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

bool has_signature(const fs::path& path, std::string_view signature) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::array<char, 1024> head{};
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), head.size());
  return contains(std::string_view(head.data(), file.gcount()), signature);
}

void require_replaceable(const fs::path& path, std::string_view signature) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || has_signature(path, signature)) return;
  throw InputError("{} was not written by conform and would be overwritten: choose another --out",
                   path.string());
}

void create_writable(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    throw InputError("cannot write results to '{}': {}", folder.string(), error.message());
  }
}

/// Whatever a user has put beside or among the findings stays.
void remove_findings_except(const fs::path& findings, const std::set<fs::path>& kept) {
  std::error_code ignored;
  const std::set<fs::path> folders(fs::directory_iterator(findings, ignored), {});
  for (const fs::path& folder : folders) {
    const std::string id = folder.filename().string();
    const bool named_by_id = id.size() == 8 && id.find_first_not_of("0123456789abcdef") == id.npos;
    if (!named_by_id || kept.contains(folder) || fs::is_symlink(folder, ignored)) continue;
    if (!has_signature(folder / "bug.md", kBugReportSignature)) continue;
    for (const char* file : {"case.json", "repro.py", "bug.md"}) fs::remove(folder / file, ignored);
    fs::remove(folder, ignored);
  }
}

void write_finding(const Finding& finding, const RunResults& run, const fs::path& folder) {
  create_writable(folder);
  const std::string repro = has_repro(finding) ? repro_script(finding, run) : "";
  write_text_file(folder / "bug.md", bug_report(finding, run, repro));
  write_text_file(folder / "case.json", to_text(case_file_of(finding)));
  if (!repro.empty()) write_text_file(folder / "repro.py", repro);
}

}  // namespace

void prepare_results_folder(const fs::path& folder) {
  create_writable(folder);
  require_replaceable(folder / "summary.json", kSummarySignature);
  require_replaceable(folder / "junit.xml", kJUnitSignature);
  require_replaceable(folder / "report.html", kHtmlSignature);
  std::error_code ignored;
  if (fs::exists(folder / "findings", ignored)) create_writable(folder / "findings");
}

void write_results(const RunResults& run, const fs::path& folder, Severity fail_on) {
  prepare_results_folder(folder);
  std::set<fs::path> written;
  for (const Finding& finding : run.findings) {
    const fs::path place = folder / folder_of(finding);
    if (written.insert(place).second) write_finding(finding, run, place);
  }
  write_text_file(folder / "junit.xml", junit_xml(run, fail_on));
  write_text_file(folder / "report.html", report_html(run, fail_on));
  // In this order, every file that a summary names exists for as long as that summary does.
  write_text_file(folder / "summary.json", summary_json(run));
  if (!run.from_files) remove_findings_except(folder / "findings", written);
}

}  // namespace conform
