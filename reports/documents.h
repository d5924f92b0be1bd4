#pragma once

#include <string>
#include <string_view>

#include "core/json.h"
#include "core/run_results.h"

namespace conform {

// The files of the results folder (docs/results.md). Each has its signature near the top, by which
// a later run knows that it may replace the file.

inline constexpr std::string_view kSummarySignature = R"("versions": {"conform":)";
std::string summary_json(const RunResults& run);
/// An entry of its `ops`.
Json counts_json(const OpSummary& op);

inline constexpr std::string_view kMarkdownSignature = "<!-- Written by conform -->";
std::string summary_markdown(const RunResults& run, Severity fail_on);

inline constexpr std::string_view kJUnitSignature = R"(<testsuites name="conform")";
std::string junit_xml(const RunResults& run, Severity fail_on);

inline constexpr std::string_view kHtmlSignature = R"(<meta name="generator" content="conform">)";
std::string report_html(const RunResults& run, Severity fail_on);

inline constexpr std::string_view kBugReportSignature = "Found by conform";
std::string bug_report(const Finding& finding, const RunResults& run);

}  // namespace conform
