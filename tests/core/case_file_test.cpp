#include "core/case_file.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/catalog.h"
#include "core/error.h"
#include "core/files.h"

namespace conform {
namespace {

Call bound(const CaseFile& file) {
  return bind_arguments(Catalog::bundled().at(file.op), file.arguments);
}

std::string add_case(const std::string& arguments) {
  return R"({"format": 1, "op": "aten::add.Tensor", "args": {)" + arguments + "}}";
}

std::string error_of(const std::string& text) {
  try {
    bound(parse_case_file(text));
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(CaseFile, TheFrozenSampleOpensWhole) {
  const CaseFile file = parse_case_file(read_text_file("tests/data/formats/case-1.json"));
  const Call call = bound(file);
  EXPECT_EQ(call["self"],
            Value(TensorSpec{DType::Float16, {2, 1, 1}, {1, 2, 2}, 1, {}, TensorSpec::Seed{3}}));
  EXPECT_EQ(call["other"].as<TensorSpec>().elements(), (TensorSpec::Values{0.5, HUGE_VAL}));
  EXPECT_EQ(call["alpha"], Value(2));
  EXPECT_EQ(file.subject, "torch-fake");
  EXPECT_EQ(file.reference, "torch-cpu");
  EXPECT_EQ(file.kind, Kind::Stride);
  EXPECT_TRUE(file.source && file.note);
  EXPECT_EQ(bound(parse_case_file(to_text(file))), call);
}

TEST(CaseFile, KeepsTheThreeSpellingsOfAScalarApart) {
  const std::string tensors =
      R"("self": {"dtype": "bool", "sizes": []}, "other": {"same_as": "self"}, )";
  const std::pair<std::string, Scalar> spellings[] = {
      {"true", true},
      {"2", 2},
      {"2.0", 2.0},
      {"-0.0", -0.0},
      {R"({"float": "nan"})", std::nan("")},
      {R"({"complex": [1, {"float": "-inf"}]})", std::complex(1.0, -HUGE_VAL)}};
  for (const auto& [text, scalar] : spellings) {
    const Call call = bound(parse_case_file(add_case(tensors + R"("alpha": )" + text)));
    EXPECT_EQ(call["alpha"], Value(scalar)) << text;
    EXPECT_EQ(bound(parse_case_file(to_text(case_file_of(call)))), call) << text;
  }
}

TEST(CaseFile, NamesTheCauseOfEachMistake) {
  const auto with_self = [](const std::string& keys) {
    return add_case(R"("other": 1, "self": {"dtype": "int8", )" + keys + "}");
  };
  const std::pair<std::string, std::string> mistakes[] = {
      {"{", "not valid JSON"},
      {R"({"format": 2})", "upgrade conform"},
      {R"({"format": "1"})", R"(such as 1, not "1")"},
      {R"({"format": 1, "opp": 1})", "did you mean 'op'"},
      {R"({"format": 1, "op": "aten::add", "args": {}})", "needs its overload"},
      {add_case(R"("self": 1)"), "needs the argument 'other'"},
      {add_case(R"("self": 1, "other": 1, "alhpa": 1)"), "did you mean 'alpha'"},
      {add_case(R"("self": 1, "other": 1, "alpha": "two")"), "args.alpha: the string 'two'"},
      {add_case(R"("self": 1, "self": 2)"), "given twice"},
      {add_case(R"("self": {"same_as": "other"}, "other": 1)"), "an earlier argument"},
      {with_self(R"("sizes": [-1])"), "args.self: 'sizes' takes whole numbers"},
      {with_self(R"("sizes": [2], "strides": [1, 1])"), "2 strides for 1 sizes"},
      {with_self(R"("sizes": [2], "values": [1])"), "list of 2 numbers"},
      {with_self(R"("sizes": [1], "values": [300])"), "int8 cannot hold 300"},
      {with_self(R"("sizes": [1], "fill": 1, "seed": 1)"), "only one of"},
      {with_self(R"("sizes": [4294967296, 4294967296])"), "overflow"},
      {with_self(R"("sizes": [], "device": "gpu")"), "unknown device 'gpu'"},
      {std::string(100, '['), "nested"},
  };
  for (const auto& [text, cause] : mistakes) EXPECT_THAT(error_of(text), testing::HasSubstr(cause));
}

TEST(TensorSpec, TheLastOfOverlappingValuesCounts) {
  const TensorSpec tensor{DType::Int32, {2, 2}, {0, 2}, 1, {}, TensorSpec::Values{1, 2, 3, 4}};
  EXPECT_EQ(tensor.storage(), (TensorSpec::Values{0, 3, 0, 4}));
  EXPECT_EQ(tensor.elements(), (TensorSpec::Values{3, 4, 3, 4}));
}

TEST(DType, RoundsTiesToEvenAndOverflowsAtTheMidpoint) {
  EXPECT_EQ(round_to(DType::Float16, 2049), 2048);
  EXPECT_EQ(round_to(DType::Float16, 2051), 2052);
  EXPECT_EQ(round_to(DType::Float16, 65519), 65504);
  EXPECT_EQ(round_to(DType::Float16, 65520), HUGE_VAL);
  EXPECT_EQ(round_to(DType::Float16, 0x1p-25), 0);
  EXPECT_EQ(round_to(DType::BFloat16, 0.7), 0.69921875);
}

}  // namespace
}  // namespace conform
