#include <fmt/core.h>

#include <map>

#include "reports/digest.h"
#include "reports/documents.h"
#include "reports/escape.h"
#include "reports/finding_text.h"
#include "reports/unchecked.h"

namespace conform {
namespace {

/// One overload in one pair.
struct TestCase {
  const OpSummary* summary = nullptr;
  std::vector<const Finding*> failing;
  std::vector<const Finding*> others;

  bool is_skipped() const {
    return failing.empty() && summary != nullptr &&
           (summary->status != Coverage::Checked || summary->endings.is_mostly_unjudged());
  }
};

/// Some XML, and the counts of the test cases in it.
struct Tests {
  std::string xml;
  std::int64_t tests = 0;
  std::int64_t failures = 0;
  std::int64_t errors = 0;
  std::int64_t skipped = 0;

  std::string counts() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}")", tests, failures, errors);
  }

  void add_suite(const std::string& name, const Tests& suite) {
    // Jenkins's schema allows `skipped` on a suite, and not on the root.
    xml += fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n",
                       xml_escaped(name), suite.counts(), suite.skipped, suite.xml);
    tests += suite.tests;
    failures += suite.failures;
    errors += suite.errors;
  }
};

std::string failure_text(const std::vector<const Finding*>& findings) {
  std::string text;
  for (const Finding* finding : findings) {
    text += fmt::format("{} {} [{}]\n", name(finding->weight()), name(finding->kind()),
                        folder_of(*finding).string());
    text += block(finding_lines(*finding), 2);
  }
  return xml_escaped(text);
}

std::string contents(const TestCase& test) {
  const std::string gaps = test.summary != nullptr ? gaps_text(test.summary->endings) : "";
  std::string xml;
  if (!test.failing.empty()) {
    const Finding& first = *test.failing.front();
    xml = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name(first.kind()),
                      xml_escaped(first.evidence.mismatch.message), failure_text(test.failing));
  } else if (test.is_skipped()) {
    const bool is_checked = test.summary->status == Coverage::Checked;
    xml = fmt::format(R"(<skipped message="{}: {}"/>)",
                      is_checked ? "mostly without a verdict" : name(test.summary->status),
                      xml_escaped(is_checked ? gaps : test.summary->reason));
  }
  const std::string output =
      failure_text(test.others) + (gaps.empty() ? "" : "no verdict: " + gaps);
  if (!output.empty()) xml += "<system-out>" + output + "</system-out>";
  return xml;
}

Tests suite_of(const Pair& pair, const std::map<std::string, TestCase>& cases) {
  Tests suite;
  for (const auto& [op, test] : cases) {
    suite.xml += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                             xml_escaped(pair_text(pair)), xml_escaped(op), contents(test));
    ++suite.tests;
    suite.failures += test.failing.empty() ? 0 : 1;
    suite.skipped += test.is_skipped() ? 1 : 0;
  }
  return suite;
}

/// Keeps a run that was cut short from looking green.
Tests incomplete_run() {
  return {.xml = R"(    <testcase classname="run" name="complete">)"
                 R"(<error message="the run was interrupted, met an error, or lacks a part"/>)"
                 "</testcase>\n",
          .tests = 1,
          .errors = 1};
}

}  // namespace

std::string junit_xml(const RunResults& run, Severity fail_on) {
  std::map<Pair, std::map<std::string, TestCase>> suites;
  for (const OpSummary& op : run.ops) suites[op.pair][op.op].summary = &op;
  for (const Finding& finding : run.findings) {
    TestCase& test = suites[finding.pair][finding.op()];
    const bool fails = standing_of(finding, fail_on) == Standing::Failing;
    (fails ? test.failing : test.others).push_back(&finding);
  }
  Tests all;
  for (const auto& [pair, cases] : suites) all.add_suite(pair_text(pair), suite_of(pair, cases));
  if (!run.complete || worker_error(run)) all.add_suite("run", incomplete_run());
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{} {} time=\"{:.3f}\">\n{}</testsuites>\n",
      kJUnitSignature, all.counts(), run.seconds, all.xml);
}

}  // namespace conform
