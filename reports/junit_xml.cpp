#include <fmt/core.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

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
  std::string first_failure;
  std::string kind;
  std::string failing;
  std::string others;
};

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add_element(pugi::xml_node parent, const char* tag, XmlAttributes attributes,
                           const std::string& text = "") {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [key, value] : attributes)
    node.append_attribute(key) = printable(value, /*keeps_lines=*/true).c_str();
  if (!text.empty()) node.text() = printable(text, /*keeps_lines=*/true).c_str();
  return node;
}

void fill_in(pugi::xml_node node, const TestCase& test) {
  const OpSummary* op = test.summary;
  const std::string gaps = op != nullptr ? gaps_text(op->endings) : "";
  if (!test.failing.empty()) {
    add_element(node, "failure", {{"type", test.kind}, {"message", test.first_failure}},
                test.failing);
  } else if (op != nullptr && op->status != Coverage::Checked) {
    add_element(node, "skipped",
                {{"message", fmt::format("{}: {}", name(op->status), op->reason)}});
  } else if (op != nullptr && op->endings.is_mostly_unjudged()) {
    add_element(node, "skipped", {{"message", "mostly without a verdict: " + gaps}});
  }
  const std::string output = test.others + (gaps.empty() ? "" : "no verdict: " + gaps);
  if (!output.empty()) add_element(node, "system-out", {}, output);
}

void add_count(pugi::xml_node node, const char* key, const std::string& tag) {
  node.append_attribute(key) = node.select_nodes((".//" + tag).c_str()).size();
}

void add_counts(pugi::xml_node node) {
  add_count(node, "tests", "testcase");
  add_count(node, "failures", "failure");
  add_count(node, "errors", "error");
}

}  // namespace

std::string junit_xml(const RunResults& run, Severity fail_on) {
  std::map<Pair, std::map<std::string, TestCase>> suites;
  for (const OpSummary& op : run.ops) suites[op.pair][op.op].summary = &op;
  for (const Finding& finding : run.findings) {
    TestCase& test = suites[finding.pair][finding.op()];
    const bool fails = standing_of(finding, fail_on) == Standing::Failing;
    if (fails && test.failing.empty()) {
      test.kind = name(finding.kind());
      test.first_failure = finding.evidence.mismatch.message;
    }
    (fails ? test.failing : test.others) +=
        fmt::format("{} {} [{}]\n{}", name(finding.weight()), name(finding.kind()),
                    folder_of(finding).string(), block(finding_lines(finding), 2));
  }
  pugi::xml_document document;
  pugi::xml_node root = add_element(document, "testsuites", {{"name", "conform"}});
  for (const auto& [pair, cases] : suites) {
    const pugi::xml_node suite = add_element(root, "testsuite", {{"name", pair_text(pair)}});
    for (const auto& [op, test] : cases)
      fill_in(add_element(suite, "testcase", {{"classname", pair_text(pair)}, {"name", op}}), test);
  }
  // A run that was cut short must not look green.
  if (!run.complete || worker_error(run)) {
    const pugi::xml_node suite = add_element(root, "testsuite", {{"name", "run"}});
    add_element(add_element(suite, "testcase", {{"classname", "run"}, {"name", "complete"}}),
                "error", {{"message", "the run was interrupted, met an error, or lacks a part"}});
  }
  for (const pugi::xml_node suite : root.children()) {
    add_counts(suite);
    add_count(suite, "skipped", "skipped");  // Jenkins's schema does not allow it on the root
  }
  add_counts(root);
  root.append_attribute("time") = fmt::format("{:.3f}", run.seconds).c_str();
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace conform
