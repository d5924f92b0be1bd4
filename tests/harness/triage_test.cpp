#include <gtest/gtest.h>

#include "core/error.h"
#include "core/program.h"
#include "harness/calls.h"
#include "harness/run/duration.h"
#include "harness/shrink/shrink.h"
#include "harness/triage/garbage.h"
#include "harness/triage/known_list.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

Finding stride_finding(const Scalar& alpha) {
  const Call call =
      call_of("aten::rsub.Tensor",
              {{"self", floats({2, 2}, {1, 2})}, {"other", floats({2})}, {"alpha", alpha}});
  const Evidence evidence{call, {}, {Kind::Stride, "strides of a result"}};
  return {{"torch-fake", "torch-cpu"}, evidence, needs_of(evidence)};
}

TEST(Garbage, OffsetsMustBeSorted) {
  const auto reason_with = [](const TensorSpec::Values& values) {
    TensorSpec offsets = TensorSpec::contiguous(DType::Int64, {3});
    offsets.data = values;
    return absurd_argument(
        call_of("aten::_embedding_bag.default",
                {{"weight", floats({4, 2})}, {"indices", offsets}, {"offsets", offsets}}));
  };
  EXPECT_EQ(reason_with({0, 2, 1}), "'offsets' is not sorted");
  EXPECT_EQ(reason_with({0, 2, 2}), "");
}

KnownList bundled_for(std::string_view torch_version) {
  KnownList list = KnownList::bundled();
  list.set_torch_version(torch_version);
  return list;
}

TEST(Finding, KeepsItsReleasedId) { EXPECT_EQ(stride_finding(2).id(), "966991ed"); }

TEST(KnownList, MatchesItsCauseAndNoOtherInTheSameOperator) {
  const KnownList list = KnownList::read("tests/data/formats/known-1.json");
  ASSERT_TRUE(list.rule_on(stride_finding(2)).triage);
  EXPECT_EQ(list.rule_on(stride_finding(2)).triage->reason, "by cause");
  EXPECT_EQ(list.rule_on(stride_finding(2)).triage->fault, "torch-fake");
  EXPECT_FALSE(list.rule_on(stride_finding(1)).triage);
  Finding other = stride_finding(2);
  other.evidence.mismatch.kind = Kind::Size;
  EXPECT_FALSE(list.rule_on(other).triage);
  other = stride_finding(2);
  other.pair.subject = "torch-meta";
  EXPECT_FALSE(list.rule_on(other).triage);
}

TEST(KnownList, IsBundledForAnyVersionOnWhichItsWitnessesShow) {
  const auto is_known = [](int alpha, const Hearing& hearing) {
    const auto hear = [&](const Witness& /*witness*/, const Pair& /*pair*/) { return hearing; };
    return bundled_for("2.15.0+cpu").rule_on(stride_finding(alpha), hear).triage.has_value();
  };
  EXPECT_TRUE(is_known(2, {}));
  EXPECT_FALSE(is_known(1, {}));
  EXPECT_FALSE(is_known(2, {.shows = false}));
  EXPECT_FALSE(is_known(2, {.broken = "a call"}));
}

TEST(KnownList, HasOnlyBundledEntriesThatParse) {
  EXPECT_GT(KnownList::read("corpus/known/torch.json").own_entries().size(), 1000);
}

TEST(Garbage, IsSaidOfOverlappingWritesAndNotOfPlainCalls) {
  const auto reason = [](const TensorSpec& self) {
    return garbage_reason(
        {call_of("aten::relu_.default", {{"self", self}}), {}, {Kind::RejectsValid}}, true);
  };
  EXPECT_EQ(reason(floats({2}, {0})), "'self' is written, and its elements overlap");
  EXPECT_EQ(reason(floats({2})), "");
}

TEST(Garbage, IsSaidOfAnInputAsOutOnlyIfItMustBeResized) {
  const auto reason = [](std::int64_t left) {
    Evidence evidence{
        call_of("aten::replication_pad1d.out",
                {{"self", floats({1, 3})}, {"padding", Dims{left, 0}}, {"out", SameAs{"self"}}}),
        {},
        {Kind::Value}};
    evidence.reference.results = {TensorResult{.sizes = {1, 3 + left}}};
    return garbage_reason(evidence, false);
  };
  EXPECT_EQ(reason(2), "an `out` tensor is an input too, and must be resized");
  EXPECT_EQ(reason(0), "");
}

TEST(Garbage, IsSuspectedOfGuessedArgumentsThatMustSuitEachOther) {
  const auto is_suspect = [](const char* text, Kind kind, const NamedArguments& arguments) {
    const Catalog catalog(text);
    return is_guesswork({bind_arguments(catalog.at(catalog.names()[0]), arguments), {}, {kind}});
  };
  const char* one = "my::f(Tensor x) -> Tensor\tnative";
  const char* two = "my::f(Tensor x, Tensor y) -> Tensor\tnative";
  const char* in_python = "my::f(Tensor x, Tensor y) -> Tensor";
  const char* ragged = "my::f(Tensor x, Tensor offsets) -> Tensor\tnative";
  const TensorSpec x = floats({2});
  EXPECT_FALSE(is_suspect(one, Kind::Crash, {{"x", x}}));
  EXPECT_TRUE(is_suspect(two, Kind::Crash, {{"x", x}, {"y", x}}));
  EXPECT_FALSE(is_suspect(two, Kind::Size, {{"x", x}, {"y", x}}));
  EXPECT_TRUE(is_suspect(ragged, Kind::Size, {{"x", x}, {"offsets", x}}));
  EXPECT_FALSE(is_suspect(ragged, Kind::Alias, {{"x", x}, {"offsets", x}}));
  EXPECT_FALSE(is_suspect(in_python, Kind::Crash, {{"x", x}, {"y", x}}));
  EXPECT_FALSE(is_suspect(in_python, Kind::Crash, {{"x", floats({0})}, {"y", x}}));
  EXPECT_TRUE(is_suspect(in_python, Kind::Crash, {{"x", x}, {"y", floats({0})}}));
  EXPECT_TRUE(is_suspect(ragged, Kind::Mutation, {{"x", x}, {"offsets", x}}));
  EXPECT_FALSE(is_suspect(two, Kind::Mutation, {{"x", x}, {"y", x}}));
}

TEST(Group, OfAProgramIsOneForCallsThatCompilersTreatAlike) {
  const auto group_of = [](const char* op, Kind kind = Kind::Stride) {
    Call second = call_of(op, {{"self", floats({2, 2})}});
    second["self"] = SameAs{"r0"};
    Program program;
    program.add(call_of("aten::nonzero.default", {{"self", floats({2})}}));
    program.add(second);
    program.outputs = program.loose_ends();
    Finding finding = stride_finding(2);
    finding.evidence.call = as_call(program, op);
    finding.evidence.mismatch.kind = kind;
    return finding.group();
  };
  EXPECT_EQ(group_of("aten::neg.default"), group_of("aten::abs.default"));
  EXPECT_NE(group_of("aten::neg.default"), group_of("aten::alias.default"));
  const Kind value = Kind::Value;
  EXPECT_NE(group_of("aten::neg.default", value), group_of("aten::abs.default", value));
  EXPECT_EQ(group_of("aten::neg_.default", value), group_of("aten::zero_.default", value));
}

TEST(Witness, KeepsFirstThePassingCallsThatHaveItsNeeds) {
  const Finding finding = stride_finding(2);
  const std::string plain = arguments_text(stride_finding(1).evidence.call);
  const std::string alike = arguments_text(stride_finding(3).evidence.call);
  EXPECT_EQ(witness_for(finding, {{plain, {""}}, {alike, {""}}}).passing,
            (std::vector{alike, plain}));
}

TEST(Witness, OfADecompositionSpeaksForAFakeKernelOnlyIfTheirCodeIsOne) {
  const auto from = [](const char* subject, const char* code) {
    Finding finding = stride_finding(2);
    finding.pair.subject = subject;
    finding.diagnosis = Diagnosis{.origin = CodeOrigin{.code = code}, .group = code};
    return finding;
  };
  const Witness witness = witness_for(from("torch-decomp", "a"), {});
  EXPECT_EQ(likeness_of(witness, from("torch-fake", "a")), Likeness::SameOverload);
  EXPECT_EQ(likeness_of(witness, from("torch-fake", "b")), Likeness::None);
}

TEST(Witness, OfOddInputDoesNotExcuseOrdinaryInputOnceItsCodeHasChanged) {
  const auto from = [](const char* code, std::vector<std::string> oddities) {
    Finding finding = stride_finding(2);
    finding.diagnosis =
        Diagnosis{.origin = CodeOrigin{.code = code}, .oddities = std::move(oddities)};
    return finding;
  };
  const Witness witness =
      witness_from_json(witness_to_json(witness_for(from("a", {"empty-list", "size-1"}), {})));
  EXPECT_EQ(oddity_outgrown(witness, from("b", {})), "empty-list");
  EXPECT_FALSE(oddity_outgrown(witness, from("a", {})));
  EXPECT_FALSE(oddity_outgrown(witness, from("b", {"empty-list"})));
}

TEST(KnownList, HearsPassingCallsOnThePairOnWhichTheyPassed) {
  Finding finding = stride_finding(2);
  const Json entry{{"reason", "old"}, {"witnesses", {witness_to_json(witness_for(finding, {}))}}};
  const KnownList list = KnownList::parse(dump_json({{"format", 2}, {"entries", {entry}}}));
  finding.pair.subject = "torch-symbolic";
  const auto is_known = [&](const std::string& broken_on) {
    const auto hear = [&](const Witness& /*witness*/, const Pair& pair) {
      return Hearing{.broken = pair.subject == broken_on ? "a call" : ""};
    };
    return list.rule_on(finding, hear).triage.has_value();
  };
  EXPECT_TRUE(is_known("torch-symbolic"));
  EXPECT_FALSE(is_known("torch-fake"));
}

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const TensorSpec self{DType::Float64,  {4, 5, 3},          {2, 24, 8}, 3,
                        Device::cuda(1), TensorSpec::Seed{7}};
  const Call start =
      call_of("aten::add.Tensor", {{"self", self}, {"other", SameAs{"self"}}, {"alpha", -7.25}});
  const auto fails = [](const Call& call) {
    const Dims& sizes = call["self"].as<TensorSpec>().sizes;
    return !sizes.empty() && sizes.back() >= 3;
  };
  EXPECT_EQ(shrink(start, fails, 1000),
            call_of(start.op(), {{"self", floats({3})}, {"other", floats({1})}}));
}

TEST(Shrink, StopsWhenItsTriesAreSpent) {
  const Call start = call_of("aten::relu.default", {{"self", floats({9, 9, 9})}});
  int tries = 0;
  EXPECT_EQ(shrink(start, [&](const Call& /*call*/) { return ++tries < 0; }, 5), start);
  EXPECT_EQ(tries, 5);
}

TEST(Duration, ReadsUnitsAndRefusesTheRest) {
  EXPECT_EQ(parse_duration("90s").count(), 90);
  EXPECT_EQ(parse_duration("1h30m").count(), 5400);
  EXPECT_EQ(parse_duration("0.5").count(), 0.5);
  for (const char* text : {"", "0s", "-1m", "10x", "m", "1m30", "nan", "5ms"}) {
    EXPECT_THROW(parse_duration(text), InputError) << text;
  }
}

}  // namespace
}  // namespace conform
