#include "reports/results_folder.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "core/error.h"
#include "core/files.h"
#include "core/json.h"
#include "reports/samples.h"

namespace conform {
namespace {

namespace fs = std::filesystem;
using samples::rejection;
using samples::run_with;
using samples::stride_finding;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class Results : public testing::Test {
 protected:
  Results() {
    std::string pattern = testing::TempDir() + "conform-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~Results() override { fs::remove_all(folder_); }

  void write(const RunResults& run) const {
    ResultsFolder folder(folder_, Severity::Medium);
    folder.write(run);
    if (!run.from_files) folder.remove_other_findings(run);
  }
  std::string read(const fs::path& file) const { return read_text_file(folder_ / file); }
  fs::path place_of(const Finding& finding) const { return folder_ / "findings" / finding.id(); }

  fs::path folder_;
};

TEST_F(Results, SummaryNamesFilesThatExist) {
  Finding own = stride_finding();
  own.pair = {"metaops", "oracle"};
  own.known = Triage{.reason = "why", .fault = "oracle"};
  write(run_with({stride_finding(), own}));

  const Json summary = parse_json(read("summary.json"));
  EXPECT_EQ(summary["format"], 1);
  EXPECT_EQ(summary["complete"], true);
  EXPECT_EQ(summary["seed"], 7);
  EXPECT_EQ(summary["versions"]["torch"], "2.14.1");
  EXPECT_EQ(summary["ops"][0]["status"], "checked");
  EXPECT_EQ(summary["ops"][0]["compared"], 1000);
  const Json& first = summary["findings"][0];
  EXPECT_EQ(first["severity"], "high");
  EXPECT_EQ(first["known"], false);
  EXPECT_EQ(parse_case_file(read(first["case"].get<std::string>())).kind, Kind::Stride);
  EXPECT_THAT(read(place_of(stride_finding()) / "bug.md"),
              HasSubstr("return torch.ops.aten.neg.default(self)"));
  const Json& second = summary["findings"][1];
  EXPECT_TRUE(second["repro"].is_null());
  EXPECT_EQ(second["reason"], "why");
  EXPECT_FALSE(fs::exists(place_of(own) / "repro.py"));
  EXPECT_THAT(read(place_of(own) / "bug.md"), HasSubstr(read(place_of(own) / "case.json")));
}

TEST_F(Results, ABugReportFitsAnIssueWhateverTheCase) {
  Finding large = rejection(std::string(100'000, 'x'));
  TensorSpec& tensor = *large.evidence.call.tensors()[0].spec;
  tensor = TensorSpec::contiguous(DType::Float32, {30'000});
  tensor.data = tensor.elements();
  write(run_with({large}));
  const std::string report = read(place_of(large) / "bug.md");
  EXPECT_LE(report.size(), 65'536);
  EXPECT_THAT(report, HasSubstr("### Versions"));
}

TEST_F(Results, JUnitFailsOnlyForNewFindingsAndIncompleteRuns) {
  RunResults run = run_with({stride_finding(), stride_finding("aten::abs.default")});
  run.findings[1].known = Triage{};
  run.ops.push_back({.op = "my::op.default", .status = Coverage::Unreached, .reason = "why"});
  write(run);
  EXPECT_THAT(read("junit.xml"), AllOf(HasSubstr(R"(tests="3" failures="1" errors="0" time)"),
                                       HasSubstr(R"(skipped="1")")));
  run.complete = false;
  write(run);
  EXPECT_THAT(read("junit.xml"), HasSubstr(R"(tests="4" failures="1" errors="1" time)"));
}

TEST_F(Results, ACheckRemovesEarlierFindingsButNothingOfTheUsers) {
  const Finding plain = stride_finding();
  const Finding annotated = rejection("no");
  write(run_with({plain, annotated}));
  write_text_file(place_of(annotated) / "notes.txt", "mine");
  fs::create_directory(folder_ / "findings/0badc0de");
  write_text_file(folder_ / "findings/0badc0de/case.json", "mine");

  write(run_with({}));
  EXPECT_FALSE(fs::exists(place_of(plain)));
  EXPECT_FALSE(fs::exists(place_of(annotated) / "case.json"));
  EXPECT_EQ(read(place_of(annotated) / "notes.txt"), "mine");
  EXPECT_EQ(read("findings/0badc0de/case.json"), "mine");
}

TEST_F(Results, AReplayKeepsEarlierFindings) {
  write(run_with({stride_finding()}));
  RunResults replay = run_with({});
  replay.from_files = true;
  write(replay);
  EXPECT_TRUE(fs::exists(place_of(stride_finding()) / "case.json"));
}

TEST_F(Results, RefusesToOverwriteWhatItDidNotWrite) {
  for (const char* file : {"summary.json", "junit.xml", "report.html", "findings"}) {
    write_text_file(folder_ / file, "mine");
    EXPECT_THAT([&] { const ResultsFolder taken(folder_, Severity::Medium); },
                ThrowsMessage<InputError>(HasSubstr(file)));
    EXPECT_THROW(ResultsFolder(folder_ / file / "out", Severity::Medium), InputError);
    EXPECT_EQ(read(file), "mine");
    fs::remove(folder_ / file);
  }
}

TEST_F(Results, BytesThatAreNotTextNeverReachAFile) {
  RunResults run = run_with({rejection("last words \xff\x1b")});
  run.notes = {"\xff\x1b"};
  write(run);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    if (!entry.is_regular_file()) continue;
    EXPECT_EQ(read(entry.path()).find_first_of("\xff\x1b"), std::string::npos) << entry.path();
  }
}

TEST_F(Results, AReproHoldsTheOraclesValueAndTolerance) {
  Finding finding = stride_finding();
  finding.pair = {"torch-cpu", "oracle"};
  finding.evidence.mismatch = {Kind::Value, "", "", {.result = 0, .element = 4, .tolerance = 0.25}};
  auto& truth = std::get<TensorResult>(finding.evidence.reference.results[0]);
  const auto script_for = [&](double value) {
    truth.elements = Elements{.reals = {0, 0, 0, 0, value, 0}};
    write(run_with({finding}));
    return read(place_of(finding) / "repro.py");
  };
  EXPECT_THAT(script_for(0.1), AllOf(HasSubstr("x[1, 1].item()"), HasSubstr("<= 0.25"),
                                     HasSubstr("expected = dict(value=0.1)")));
  EXPECT_THAT(script_for(1e39), HasSubstr(R"py(expected = dict(value=float("inf")))py"));
}

TEST_F(Results, AReproQuotesNamesThatAreNotIdentifiers) {
  Finding finding = rejection("no");
  Schema schema = parse_schema("my::op.from(Tensor lambda, *, str in) -> Tensor");
  schema.arguments[0].name = "a\nb";
  finding.evidence.call = {std::make_shared<Schema>(schema),
                           {TensorSpec::contiguous(DType::Float32, {1}), "\"); $op"}};
  write(run_with({finding}));
  const std::string script = read(place_of(finding) / "repro.py");
  EXPECT_THAT(script, HasSubstr(R"(op = getattr(torch.ops.my.op, "from"))"));
  EXPECT_THAT(script, HasSubstr(R"(return op(x, **{"in": "\"); $op"}))"));
  EXPECT_THAT(script, Not(HasSubstr("a\nb")));
}

}  // namespace
}  // namespace conform
