#include "reports/terminal.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "reports/call_text.h"
#include "reports/escape.h"
#include "reports/samples.h"

namespace conform {
namespace {

using samples::call_of;
using samples::rejection;
using samples::run_with;
using samples::stride_finding;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::string render(const RunResults& run, bool show_all = false) {
  return render_for_terminal(run, {.out = "out", .show_all = show_all});
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(CallText, ShowsWhatIsNotPlainOrDefault) {
  EXPECT_EQ(call_text(call_of("aten::add.Tensor", R"({
      "self": {"dtype": "float32", "sizes": [2], "strides": [2], "offset": 1,
               "values": [0.1, {"float": "-inf"}]},
      "other": {"same_as": "self"}, "alpha": 1})")),
            "aten::add.Tensor(self=float32[2](strides=[2], offset=1, values=[0.1, -inf]), "
            "other=self)");
  EXPECT_EQ(call_text(call_of("aten::div.Scalar_mode", R"({
      "self": {"dtype": "int8", "sizes": [], "device": "cuda:1"},
      "other": {"complex": [1, -2]}, "rounding_mode": "a\"\nb"})")),
            R"(aten::div.Scalar_mode(self=int8[](device=cuda:1), other=(1.0-2.0j), )"
            R"(rounding_mode="a\"\nb"))");
}

TEST(CallText, FewDigitsStillNameTheSameElement) {
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
    const FloatFormat format = float_format(dtype);
    for (const double value : {0.1, 1.0 / 3, -1e-6, format.max, format.smallest_subnormal()}) {
      const Scalar element = nearest_element(dtype, value);
      const Scalar shown = with_few_digits(dtype, element);
      EXPECT_EQ(nearest_element(dtype, shown), element);
      EXPECT_LE(shown.to_double(), format.max);
    }
  }
}

TEST(Escape, KeepsTextAsText) {
  EXPECT_EQ(printable("é\x1b[2J\n\xff\xc2\x9b\xed\xa0\x80"), R"(é\x1b[2J\n\xff\x9b\xed\xa0\x80)");
  EXPECT_EQ(printable("a\n\x01", /*keeps_lines=*/true), "a\n\\x01");
  EXPECT_EQ(padded("漢e\u0301", 4), "漢e\u0301 ");
  EXPECT_EQ(python_string("\\\"\n"), R"("\\\"\n")");
  EXPECT_EQ(shell_word("out/a.json"), "out/a.json");
  EXPECT_EQ(shell_word("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(shell_word("a\nb"), R"($'a\x0ab')");
  EXPECT_EQ(markdown_code_span("a`b"), "`` a`b ``");
  EXPECT_EQ(markdown_code_block("````\n", "text"), "`````text\n````\n`````\n");
}

TEST(Layout, WrapsAtSpacesAndNeverInsideACharacter) {
  EXPECT_THAT(wrapped("one two three\nfour", 7), ElementsAre("one two", "three", "four"));
  EXPECT_THAT(wrapped("ééééé", 3), ElementsAre("ééé", "éé"));
}

TEST(Terminal, ShowsTheCallBothOutcomesAndTheReplay) {
  RunResults run = run_with({stride_finding()});
  run.imports = {"my ops.py"};
  run.python = "env/bin/python";
  const std::string text = render(run);
  EXPECT_THAT(text, HasSubstr(R"(
  aten::neg.default(self=float32[2, 3](strides=[1, 2]))

               torch-fake     torch-cpu
    result     float32[2, 3]  float32[2, 3]
  >   strides  [3, 1]         [1, 2]
)"));
  EXPECT_THAT(text, HasSubstr("conform replay out/findings/" + run.findings[0].id() +
                              "/case.json --import 'my ops.py' --python env/bin/python\n"));
  EXPECT_THAT(text, EndsWith("FAILED: 1 new finding at or above medium\n"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

Finding in_group(Finding finding, const std::string& group) {
  finding.diagnosis = {.origin = CodeOrigin{{"kernels.py", 7, "kernel_" + group}, finding.op()},
                       .group = group};
  return finding;
}

TEST(Terminal, FoldsAGroupAcrossOverloadsAndPairs) {
  const RunResults run =
      run_with({in_group(stride_finding("aten::abs.default"), "a"),
                in_group(stride_finding("aten::sin.default"), "a"),
                in_group(stride_finding("aten::sin.default", "torch-symbolic"), "a"),
                in_group(stride_finding("aten::cos.default"), "b")});
  const std::string text = render(run);
  EXPECT_EQ(occurrences(text, "replay:"), 2);
  EXPECT_THAT(text, HasSubstr("origin:  kernel_a (kernels.py:7)\n"));
  EXPECT_THAT(text, HasSubstr("also in: aten::sin.default\n"));
  EXPECT_THAT(text, HasSubstr("also as: torch-symbolic vs torch-cpu\n"));
  EXPECT_EQ(occurrences(render(run, true), "replay:"), 3);
}

TEST(Terminal, FoldsOnlyTheFormsOfOneOperatorWithoutAnOrigin) {
  const RunResults run =
      run_with({stride_finding("aten::t.default"), stride_finding("aten::t_.default"),
                stride_finding("aten::tril.default"), stride_finding()});
  EXPECT_EQ(occurrences(render(run), "replay:"), 3);
  EXPECT_THAT(render(run), HasSubstr("also in: aten::t_.default\n"));
}

TEST(Terminal, RanksByImpactOrdinaryInputAndUseInModelsAndThenVaries) {
  const auto proved = [](const std::string& op, const std::string& group, Impact impact, int odd) {
    Finding finding = in_group(stride_finding("aten::" + op + ".default"), group);
    finding.diagnosis->oddness = odd;
    finding.proof = Proof{impact, finding.id()};
    finding.needs = {group};
    return finding;
  };
  RunResults run = run_with(
      {proved("sin", "harmless", Impact::None, 0), proved("cos", "odd", Impact::Wrong, 3),
       proved("acosh", "seldom", Impact::Error, 0), proved("tanh", "common", Impact::Error, 0),
       proved("neg", "worst", Impact::Wrong, 0), proved("neg", "worst_again", Impact::Wrong, 0)});
  run.notes.assign(100, "a note");
  const std::string text = render(run);
  std::vector<std::size_t> places;
  for (const char* group : {"worst", "common", "worst_again", "seldom", "odd", "harmless"})
    places.push_back(text.find(std::string("kernel_") + group + "\n"));
  EXPECT_TRUE(std::ranges::is_sorted(places)) << text;
  EXPECT_LT(places.back(), text.find("HIGH"));
}

TEST(Terminal, CountsGarbageAsLowAndMarksWhatAModelLabelled) {
  RunResults run = run_with({stride_finding()});
  run.findings[0].garbage = "no program passes it";
  EXPECT_THAT(render(run),
              EndsWith("PASSED: no new finding at or above medium (besides 1 minor)\n"));
  run.findings[0].known = {
      .reason = "why", .url = "https://example.org/1", .is_model_labelled = true};
  EXPECT_THAT(render(run, true), HasSubstr("why (model-labelled; https://example.org/1)"));
}

TEST(Terminal, NeverFoldsANewFindingIntoAKnownOne) {
  RunResults run = run_with({stride_finding("aten::abs.default"), stride_finding()});
  run.findings[0].known = Triage{.reason = "reported upstream"};
  const std::string text = render(run);
  EXPECT_THAT(text, HasSubstr("HIGH stride in aten::neg.default"));
  EXPECT_THAT(text, HasSubstr("reported upstream"));
  EXPECT_EQ(occurrences(text, "replay:"), 1);
  EXPECT_EQ(occurrences(render(run, true), "replay:"), 2);
}

TEST(Terminal, PutsTheMostSevereFirstAndRespectsFailOn) {
  const RunResults run = run_with({rejection("no"), stride_finding()});
  const std::string text = render(run);
  EXPECT_LT(text.find("HIGH stride"), text.find("MEDIUM rejects-valid"));
  EXPECT_THAT(render_for_terminal(run_with({rejection("no")}), {.fail_on = Severity::High}),
              EndsWith("PASSED: no new finding at or above high (besides 1 minor)\n"));
}

TEST(Terminal, DoesNotPassARunThatComparedNothingOrWasCutShort) {
  RunResults run = run_with({});
  run.complete = false;
  EXPECT_THAT(render(run), HasSubstr("\nINCOMPLETE"));
  run.complete = true;
  run.ops = {{.op = "my::op.default", .status = Coverage::Unreached, .reason = "always raises"}};
  EXPECT_THAT(render(run), HasSubstr("my::op.default\n      always raises\n"));
  EXPECT_THAT(render(run), EndsWith("NO VERDICT: nothing was compared\n"));
}

TEST(Terminal, StaysShortForThousandsOfCauses) {
  RunResults run = run_with(std::vector<Finding>(5000, rejection("no")));
  for (int i = 0; i < 5000; ++i) {
    const std::string number = std::to_string(i);
    run.findings[i].evidence.mismatch.symptom = number;
    if (i % 2 == 0) run.findings[i].known = Triage{.reason = number};
    run.ops.push_back({.op = number, .status = Coverage::Skipped, .reason = number});
  }
  const std::string text = render(run);
  EXPECT_LT(std::count(text.begin(), text.end(), '\n'), 500);
  EXPECT_THAT(text, HasSubstr("FAILED: 2,500 new findings"));
}

}  // namespace
}  // namespace conform
