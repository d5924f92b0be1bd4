#include "reports/finding_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "reports/call_text.h"
#include "reports/escape.h"
#include "reports/outcome_table.h"

namespace conform {
namespace {

constexpr std::size_t kTextWidth = kLineWidth - 2;  // the terminal indents it
constexpr std::size_t kMostMessageLines = 4;

/// How wide each side's column may be: half of the room, or what the other side leaves.
std::pair<std::size_t, std::size_t> column_widths(const std::vector<OutcomeRow>& rows) {
  constexpr std::size_t kRoom = 76;
  std::size_t subject = 1;
  std::size_t reference = 1;
  for (const OutcomeRow& row : rows) {
    subject = std::max(subject, width_of(row.subject));
    reference = std::max(reference, width_of(row.reference));
  }
  return {kRoom - std::min(reference, kRoom / 2), kRoom - std::min(subject, kRoom / 2)};
}

Lines side_by_side(const Finding& finding) {
  std::vector<OutcomeRow> rows = outcome_table(finding.evidence);
  rows.insert(rows.begin(), {"", subject_label(finding), finding.pair.reference});
  const auto [subject_width, reference_width] = column_widths(rows);
  std::vector<Lines> cells;
  for (const OutcomeRow& row : rows) {
    Lines subject = wrapped(row.subject, subject_width);
    Lines reference = wrapped(row.reference, reference_width);
    const std::size_t height = std::max(subject.size(), reference.size());
    subject.resize(height);
    reference.resize(height);
    const std::string mark = padded(row.marked ? kDifferenceMark : "", kDifferenceMark.size());
    for (std::size_t i = 0; i < height; ++i) {
      cells.push_back({mark + (i == 0 ? printable(row.label) : ""), subject[i], reference[i]});
    }
  }
  return in_columns(cells);
}

std::string triage_text(const Triage& triage) {
  if (triage.deliberate) return triage.reason + " (on purpose)";
  if (triage.fault.empty()) return triage.reason;
  return fmt::format("{} (at fault: {})", triage.reason, triage.fault);
}

}  // namespace

std::string pair_text(const Pair& pair) {
  return printable(pair.subject) + " vs " + printable(pair.reference);
}

std::string versions_text(const Versions& versions) {
  std::vector<std::string> parts;
  for (const auto& [part, version] : versions) parts.push_back(fmt::format("{} {}", part, version));
  return printable(join(parts, ", "));
}

std::vector<std::pair<std::string, std::string>> remarks_on(const Finding& finding) {
  std::vector<std::pair<std::string, std::string>> remarks;
  if (!finding.garbage.empty()) remarks.emplace_back("garbage", finding.garbage);
  if (finding.evidence.moved) {
    remarks.emplace_back(
        "moved", "one side ran on the CPU, and its devices follow from the arguments' devices");
  }
  if (const auto& seen = finding.evidence.intermittent) {
    remarks.emplace_back(
        "rate",
        fmt::format("intermittent: seen in {} of {}, and in {} of {} of this one", finding.count,
                    counted(seen->cases, "case"), seen->shown, counted(seen->reruns, "rerun")));
  }
  if (!finding.modes.empty()) remarks.emplace_back("modes", join(finding.modes, ", "));
  if (!finding.needs.empty()) remarks.emplace_back("needs", join(finding.needs, ", "));
  if (finding.known) remarks.emplace_back("known", triage_text(*finding.known));
  return remarks;
}

Lines finding_lines(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  Lines lines = wrapped(evidence.mismatch.message, kTextWidth);
  if (lines.size() > kMostMessageLines) {
    lines.resize(kMostMessageLines);
    lines.back() = "...";
  }
  const auto add = [&](const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  add({""});
  for (const Call& earlier : evidence.earlier) {
    add(call_lines(earlier, kTextWidth));
    add({"and then, in the same process:"});
  }
  add(call_lines(evidence.call, kTextWidth));
  if (evidence.resized) {
    add({"at other sizes:"});
    add(call_lines(*evidence.resized, kTextWidth));
  }
  add({""});
  add(side_by_side(finding));
  add({""});
  for (const auto& [label, text] : remarks_on(finding)) {
    add(labelled(padded(label + ":", 9), text, kTextWidth));
  }
  return lines;
}

std::filesystem::path folder_of(const Finding& finding) {
  return std::filesystem::path("findings") / finding.id();
}

std::string replay_command(std::string_view program, const std::filesystem::path& case_file,
                           const RunResults& run) {
  const std::string path = case_file.string();
  std::string command =
      fmt::format("{} replay {}", program, shell_word(path.starts_with('-') ? "./" + path : path));
  for (const std::string& import : run.imports) command += " --import " + shell_word(import);
  if (!run.known.empty()) command += " --known " + shell_word(run.known);
  if (!run.python.empty()) command += " --python " + shell_word(run.python);
  if (!run.other_python.empty()) command += " --other-python " + shell_word(run.other_python);
  return command;
}

}  // namespace conform
