#include "reports/finding_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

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

std::string since_text(Since since) {
  constexpr std::string_view kMeanings[]{"this call passed before", "it failed before too",
                                         "it does not show every time, so no build can be blamed",
                                         "nothing tells whether it is new"};
  return fmt::format("{}: {}", name(since), kMeanings[static_cast<int>(since)]);
}

std::string impact_text(const Finding& finding) {
  constexpr std::string_view kMeanings[]{
      "no compiled program that was tried is harmed", "only fullgraph or export fails",
      "a compiled program raises or dies", "a compiled program silently gives another result"};
  const Proof& proof = finding.proof.value();
  return fmt::format(
      "{}: {}{}", name(proof.impact), kMeanings[static_cast<int>(proof.impact)],
      proof.finding == finding.id() ? "" : fmt::format(" (proved on {})", proof.finding));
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

std::string site_text(const Site& site) {
  return site.file.empty() ? site.function
                           : fmt::format("{} ({}:{})", site.function, site.file, site.line);
}

std::string origin_text(const Finding& finding) {
  const CodeOrigin* origin = finding.origin();
  if (origin == nullptr) return "";
  std::string text = site_text(origin->site);
  const std::string inner = origin->op.substr(0, origin->op.find('.'));
  if (inner != finding.evidence.call.schema->base_name && !contains(text, inner))
    text += ", in its call of " + origin->op;
  return origin->stage.empty() ? text : fmt::format("{}, at the stage {}", text, origin->stage);
}

Lines traceback_lines(const Finding& finding) {
  Lines lines;
  if (finding.origin() == nullptr) return lines;
  for (const Site& site : finding.origin()->traceback)
    lines.push_back(
        printable(fmt::format("File \"{}\", line {}, in {}", site.file, site.line, site.function)));
  return lines;
}

std::string message_of(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  if (finding.kind() != Kind::Crash) return evidence.mismatch.message;
  const bool is_reference = evidence.mismatch.place.culprit == Side::Reference;
  return fmt::format("{} {}", is_reference ? finding.pair.reference : finding.pair.subject,
                     (is_reference ? evidence.reference : evidence.subject).message);
}

std::string triage_text(const Triage& triage) {
  std::vector<std::string> asides;
  if (triage.deliberate) asides.emplace_back("on purpose");
  if (!triage.deliberate && !triage.fault.empty()) asides.push_back("at fault: " + triage.fault);
  if (triage.is_untriaged) asides.emplace_back("untriaged");
  if (triage.is_model_labelled) asides.emplace_back("model-labelled");
  if (!triage.url.empty()) asides.push_back(triage.url);
  return asides.empty() ? triage.reason : fmt::format("{} ({})", triage.reason, join(asides, "; "));
}

Finding with_ordinary_case(Finding finding) {
  if (!has_ordinary_file(finding)) return finding;
  finding.evidence = *std::exchange(finding.diagnosis->ordinary, std::nullopt);
  return finding;
}

std::vector<std::pair<std::string, std::string>> remarks_on(const Finding& finding) {
  std::vector<std::pair<std::string, std::string>> remarks;
  if (finding.since) remarks.emplace_back("since", since_text(*finding.since));
  if (finding.origin() != nullptr) remarks.emplace_back("origin", origin_text(finding));
  if (finding.proof) remarks.emplace_back("impact", impact_text(finding));
  if (has_ordinary_file(finding))
    remarks.emplace_back("ordinary", clipped(call_text(finding.ordinary().call), 4 * kLineWidth));
  if (!finding.garbage.empty())
    remarks.emplace_back(why_minor(finding) == "rounding" ? "rounding" : "garbage",
                         finding.garbage);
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
  if (!finding.unexcused.empty()) {
    remarks.emplace_back(
        "known", "no: the list has its like, but " + clipped(finding.unexcused, 4 * kLineWidth));
  }
  return remarks;
}

Lines finding_lines(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  Lines lines = wrapped(message_of(finding), kTextWidth);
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
    add(labelled(padded(label + ": ", 9), text, kTextWidth));
    if (label != "origin") continue;
    for (const std::string& frame : traceback_lines(finding)) add({padded("", 11) + frame});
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
  if (!run.baseline.empty()) command += " --baseline " + shell_word(run.baseline);
  return command;
}

}  // namespace conform
