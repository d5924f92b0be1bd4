#include "reports/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "core/text.h"
#include "reports/digest.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/repro/script.h"
#include "reports/unchecked.h"

namespace conform {
namespace {

// Beyond these, a report gets briefer: report.html has the rest.
constexpr std::size_t kMostRanked = 25;
constexpr std::size_t kMostCausesInFull = 10;
constexpr std::size_t kMostFailingLines = 50;
constexpr std::size_t kMostOtherLines = 15;
constexpr std::size_t kMostTableRows = 40;
constexpr std::size_t kMostReasons = 8;
constexpr std::size_t kMostNames = 8;

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  return upper;
}

/// Why it is known, else the error that it is about, else the difference.
std::string gist_of(const Finding& finding) {
  const Evidence& evidence = finding.evidence;
  if (finding.known && !finding.known->reason.empty()) return finding.known->reason;
  if (finding.kind() == Kind::Crash) return message_of(finding);
  if (!evidence.reference.returned()) return evidence.reference.message;
  return evidence.subject.returned() ? evidence.mismatch.message : evidence.subject.message;
}

Lines cause_row(const Cause& cause) {
  const Finding& shown = cause.shown();
  const std::size_t more = cause.ops().size() - 1;

  return {shown.id(), std::string(name(shown.kind())),
          printable(shown.op()) + (more > 0 ? fmt::format(" +{}", more) : ""),
          printable(shown.pair.subject),
          clipped(gist_of(shown), 72) +
              (shown.garbage.empty() ? "" : fmt::format(" [{}]", why_minor(shown)))};
}

/// "12 size, 3 stride"
std::string count_by_kind(std::span<const Cause> causes) {
  std::map<Kind, std::int64_t> counts;
  for (const Cause& cause : causes) ++counts[cause.shown().kind()];
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} {}", with_commas(count), name(kind)));
  }
  return join(parts, ", ");
}

class TerminalReport {
 public:
  TerminalReport(const RunResults& run, const TerminalOptions& options)
      : run_(run), options_(options), totals_(run, options.fail_on) {}

  std::string render() && {
    const std::vector<Cause> causes =
        fold_by_cause(run_.findings, options_.fail_on,
                      options_.show_all ? Folding::AcrossPairs : Folding::AcrossOverloads);
    add_ranking(causes);
    std::map<Standing, std::vector<Cause>> in_brief;
    for (std::size_t i = 0; i < causes.size(); ++i) {
      const Cause& cause = causes[i];
      if (options_.show_all || (cause.standing == Standing::Failing && i < kMostCausesInFull)) {
        add_in_full(cause);
      } else {
        in_brief[cause.standing].push_back(cause);
      }
    }
    for (const auto& [standing, brief] : in_brief) add_in_brief(standing, brief);
    add_fixed();
    add_notes();
    add_section(run_.ops.size() <= kMostTableRows ? table_by_overload()
                                                  : in_columns(totals_.table_by_pair()));
    if (const auto rows = gap_rows(run_); !rows.empty())
      add_section("Cases not compared in full", in_columns(rows));
    add_reasons("Unreached", Coverage::Unreached);
    add_reasons("Skipped", Coverage::Skipped);
    add_reasons("Checked in part", Coverage::Checked);
    add_closing();
    return std::move(text_);
  }

 private:
  std::string styled(std::string_view style, const std::string& text) const {
    return options_.color ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
  }

  /// The first line is its heading.
  void add_section(Lines lines) {
    if (lines.empty()) return;
    lines.front() = styled(kBold, lines.front());
    text_ += block(lines) + '\n';
  }

  void add_section(const std::string& heading, const Lines& lines) {
    text_ += styled(kBold, heading) + '\n' + block(lines, 2) + '\n';
  }

  /// The new findings, or if there are none, the others that were proved.
  void add_ranking(std::vector<Cause> causes) {
    const bool has_new = !causes.empty() && causes[0].standing == Standing::Failing;
    std::erase_if(causes, [&](const Cause& one) {
      return has_new ? one.standing != Standing::Failing : !one.shown().proof;
    });
    if (causes.size() < 2) return;
    const std::size_t listed = std::min(causes.size(), kMostRanked);
    add_section(fmt::format("What to fix first, of {}",
                            counted(std::ssize(causes), has_new ? "new cause" : "proved cause")),
                in_columns(ranking_table(std::span(causes).first(listed))));
  }

  void add_in_full(const Cause& cause) {
    const Finding& shown = cause.shown();
    const std::string title = fmt::format("{}{} {}", shown.known ? "known " : "",
                                          upper_case(name(shown.weight())), name(shown.kind()));
    text_ += fmt::format("{} in {}: {} [{}]\n",
                         styled(cause.standing == Standing::Failing ? kRed : kYellow, title),
                         styled(kBold, printable(shown.op())), pair_text(shown.pair), shown.id());
    Lines lines = finding_lines(shown);
    for (std::string& line : lines) {
      if (line.starts_with(kDifferenceMark)) line = styled(kYellow, line);
    }
    text_ += block(lines, 2);
    add_others("also in: ", cause.ops());
    add_others("also as: ", cause.pairs());
    const std::filesystem::path folder = options_.out / folder_of(shown);
    text_ += "  replay:  " + replay_command(options_.program, folder / "case.json", run_) + '\n';
    if (has_repro(shown))
      text_ += "  repro:   " + shell_word((folder / "repro.py").string()) + '\n';
    if (has_proof_script(shown))
      text_ += "  proof:   " + shell_word((folder / "proof.py").string()) + '\n';
    text_ += '\n';
  }

  void add_others(std::string_view label, std::vector<std::string> names) {
    names.erase(names.begin());
    text_ += block(labelled(label, first_few(std::move(names), kMostNames), kLineWidth - 2), 2);
  }

  void add_in_brief(Standing standing, std::span<const Cause> causes) {
    std::string title = standing == Standing::Known ? "Known" : "More new findings";
    if (standing == Standing::Open) title = "Still open";
    if (standing == Standing::Discovered) title = "Discovered, and not shown to be regressions";
    if (standing == Standing::Minor) {
      title = fmt::format("Minor (below --fail-on {})", name(options_.fail_on));
    }
    const std::size_t listed = causes.size() <= kMostOtherLines ? causes.size() : 0;
    const bool is_news = standing == Standing::Failing || standing == Standing::Discovered;
    add_rows(title, causes, is_news ? kMostFailingLines : listed);
  }

  void add_fixed() {
    if (!run_.changes || run_.changes->fixed.empty()) return;
    add_rows("Fixed", fold_by_cause(run_.changes->fixed, Severity::Low, Folding::AcrossOverloads),
             kMostOtherLines);
  }

  void add_rows(const std::string& title, std::span<const Cause> causes, std::size_t most) {
    const std::size_t listed = std::min(causes.size(), most);
    std::vector<Lines> rows;
    for (const Cause& cause : causes.first(listed)) rows.push_back(cause_row(cause));
    Lines lines = in_columns(rows);
    const std::string rest = count_by_kind(causes.subspan(listed));
    for (const std::string& line : labelled(listed > 0 ? "and " : "", rest, kLineWidth - 2)) {
      lines.push_back(line);
    }
    add_section(fmt::format("{}: {}", title, counted(std::ssize(causes), "cause")), lines);
  }

  void add_notes() {
    for (const std::string& note : run_.notes) text_ += block(labelled("note: ", note));
    if (!run_.notes.empty()) text_ += '\n';
  }

  Lines table_by_overload() const {
    std::vector<Lines> rows{
        {"overload", "pair", "cases", "valid", "compared", "no verdict", "findings"}};
    std::string_view previous;
    for (const auto& [key, totals] : totals_.by_op) {
      if (totals.cases == 0) continue;
      const auto& [op, pair] = key;
      rows.push_back({op == previous ? "" : printable(op), pair_text(pair),
                      with_commas(totals.cases), with_commas(totals.valid),
                      with_commas(totals.compared), with_commas(totals.without_verdict),
                      totals.findings_text()});
      previous = op;
    }
    return rows.size() > 1 ? in_columns(rows) : Lines{};
  }

  /// The overloads of that status, under their reasons, the commonest reason first.
  void add_reasons(std::string_view title, Coverage status) {
    std::map<std::string, std::set<std::string>> by_reason;
    std::set<std::string> overloads;
    for (const OpSummary& op : run_.ops) {
      if (op.status != status || (status == Coverage::Checked && op.reason.empty())) continue;
      // A replayed call that is invalid, and is a finding for it, needs no more explaining.
      if (run_.from_files && !totals_.by_op.at({op.op, op.pair}).findings.empty()) continue;
      by_reason[op.reason].insert(op.op);
      overloads.insert(op.op);
    }
    if (overloads.empty()) return;
    std::vector<std::pair<std::string, std::set<std::string>>> reasons(by_reason.begin(),
                                                                       by_reason.end());
    std::sort(reasons.begin(), reasons.end(), [](const auto& a, const auto& b) {
      return a.second.size() != b.second.size() ? a.second.size() > b.second.size() : a < b;
    });
    text_ += styled(kBold, fmt::format("{}: {}", title, counted(overloads.size(), "overload")));
    text_ += '\n';
    const std::size_t listed = options_.show_all ? reasons.size() : kMostReasons;
    for (const auto& [reason, ops] : std::span(reasons).first(std::min(listed, reasons.size()))) {
      text_ += block(wrapped(first_few({ops.begin(), ops.end()}, 3), kLineWidth - 2), 2);
      text_ += block(wrapped(reason, kLineWidth - 6), 6);
    }
    if (reasons.size() > listed) {
      text_ += fmt::format("  and {}\n", counted(reasons.size() - listed, "other reason"));
    }
    text_ += '\n';
  }

  void add_closing() {
    const Totals& all = totals_.all;
    text_ += fmt::format("Compared {} of {} in {:.1f} s ({}; seed {})\n", with_commas(all.compared),
                         counted(all.cases, "case"), run_.seconds, versions_text(run_.versions),
                         run_.seed);
    if (run_.changes) text_ += changes_text(run_) + '\n';
    text_ += "Report: " + shell_word((options_.out / "report.html").string()) + '\n';
    for (const std::string& line : unchecked_lines(run_))
      text_ += styled(kYellow, block(wrapped(line, kLineWidth)));
    const std::string line = verdict(run_, options_.fail_on);
    text_ += styled(line.starts_with("PASSED") ? kGreen : kRed, line) + '\n';
  }

  const RunResults& run_;
  const TerminalOptions& options_;
  RunTotals totals_;
  std::string text_;
};

}  // namespace

std::string render_for_terminal(const RunResults& run, const TerminalOptions& options) {
  return TerminalReport(run, options).render();
}

}  // namespace conform
