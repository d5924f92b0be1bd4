#include "harness/compare/compare.h"

#include <gmock/gmock.h>

#include <cmath>

#include "harness/calls.h"
#include "harness/compare/device_rule.h"
#include "harness/compare/symptom.h"

namespace conform {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Call& relu() {
  static const Call kCall = call_of("aten::relu.default", {{"self", floats({2, 1, 3})}});
  return kCall;
}

Outcome returning(const TensorResult& tensor) { return {.results = {tensor}}; }

std::vector<Kind> kinds(const Outcome& subject, const Outcome& reference) {
  std::vector<Kind> found;
  for (const Mismatch& mismatch : compare(relu(), subject, reference))
    found.push_back(mismatch.kind);
  return found;
}

TEST(Compare, TellsEachKindOfMetadata) {
  const TensorResult right{DType::Float32, {2, 1, 3}, {3, 3, 1}};
  const auto with = [&](const auto& change) {
    TensorResult wrong = right;
    change(wrong);
    return kinds(returning(wrong), returning(right));
  };
  EXPECT_THAT(with([](TensorResult& t) { t.sizes[2] = 4; }), ElementsAre(Kind::Size));
  EXPECT_THAT(with([](TensorResult& t) { t.dtype = DType::Int8; }), ElementsAre(Kind::DType));
  EXPECT_THAT(with([](TensorResult& t) { t.device = Device::cuda(0); }), ElementsAre(Kind::Device));
  EXPECT_THAT(with([](TensorResult& t) { t.strides = {1, 2, 2}; }), ElementsAre(Kind::Stride));
  EXPECT_THAT(with([](TensorResult& t) { t.strides[1] = 9; }), IsEmpty());
  EXPECT_THAT(with([](TensorResult& t) { t.shares = "self"; }), ElementsAre(Kind::Alias));
  EXPECT_THAT(kinds({.results = {None{}}}, returning(right)), ElementsAre(Kind::Size));
  EXPECT_THAT(kinds({}, returning(right)), ElementsAre(Kind::Size));
  EXPECT_THAT(kinds(returning(right), {.results = {right}, .written = {"self"}}),
              ElementsAre(Kind::Mutation));
}

TEST(Compare, KnowsThatAnUntouchedArgumentStillRequiresItsGradient) {
  Call call = relu();
  call["self"].as<TensorSpec>().gradient = Gradient::Contiguous;
  TensorResult after{DType::Float32, {2, 1, 3}, {3, 9, 1}};
  after.shares = "self";
  after.flags = {"requires_grad"};
  EXPECT_THAT(compare(call, {}, {.arguments_after = {{"self", after}}}), IsEmpty());
  after.flags.clear();
  EXPECT_THAT(compare(call, {}, {.arguments_after = {{"self", after}}}), testing::SizeIs(1));
}

TEST(Compare, TellsEachKindOfStatus) {
  const auto failing = [](Status status) { return Outcome::failure(status, "why"); };
  EXPECT_THAT(kinds(failing(Status::Rejected), {}), ElementsAre(Kind::RejectsValid));
  EXPECT_THAT(kinds(failing(Status::Missing), {}), ElementsAre(Kind::Missing));
  EXPECT_THAT(kinds({}, failing(Status::Rejected)), ElementsAre(Kind::AcceptsInvalid));
  EXPECT_THAT(kinds({}, failing(Status::Unimplemented)), ElementsAre(Kind::Unimplemented));
  EXPECT_THAT(kinds(failing(Status::Rejected), failing(Status::Crashed)), ElementsAre(Kind::Crash));
  EXPECT_THAT(kinds(failing(Status::Declined), {}), IsEmpty());
  EXPECT_THAT(kinds(failing(Status::Rejected), failing(Status::Unimplemented)), IsEmpty());
}

TEST(Compare, HoldsADataDependentSizeToItsRangeAndItsStrides) {
  const TensorResult open{.sizes = {5, 2}, .strides = {1, 5}, .open_sizes = {{0, 0, 6}}};
  EXPECT_THAT(kinds(returning(open), returning({.sizes = {3, 2}, .strides = {1, 3}})), IsEmpty());
  EXPECT_THAT(kinds(returning(open), returning({.sizes = {3, 2}, .strides = {2, 1}})),
              ElementsAre(Kind::Stride));
  EXPECT_THAT(kinds(returning(open), returning({.sizes = {7, 2}, .strides = {1, 7}})),
              ElementsAre(Kind::Size));
}

bool half_passes(double got, double truth, double bound) {
  const auto half = [](Elements elements) {
    return returning({.dtype = DType::Float16, .elements = std::move(elements)});
  };
  return kinds(half({.reals = {got}}), half({.reals = {truth}, .bounds = {bound}})).empty();
}

TEST(Compare, AllowsOneRoundingBeyondTheBound) {
  constexpr double kUlp = 0x1p-10;
  EXPECT_TRUE(half_passes(1, 1 + kUlp / 2, 0));
  EXPECT_FALSE(half_passes(1 + kUlp, 1, 0));
  EXPECT_TRUE(half_passes(1 + kUlp, 1, kUlp));
  EXPECT_TRUE(half_passes(0, 0x1p-25, 0));
  EXPECT_FALSE(half_passes(0, 0x1p-24, 0));
  EXPECT_TRUE(half_passes(-0.0, 0.0, 0));
}

TEST(Compare, JudgesOverflowAndNaN) {
  EXPECT_TRUE(half_passes(HUGE_VAL, 65520, 0));
  EXPECT_FALSE(half_passes(-HUGE_VAL, 65520, 0));
  EXPECT_FALSE(half_passes(HUGE_VAL, 65000, 0));
  EXPECT_FALSE(half_passes(65504, 70000, 0));
  EXPECT_FALSE(half_passes(std::nan(""), 1, 1));
  EXPECT_FALSE(half_passes(1, std::nan(""), 1));
  EXPECT_TRUE(half_passes(std::nan(""), std::nan(""), 0));
  EXPECT_TRUE(half_passes(std::nan(""), 1, HUGE_VAL));
}

TEST(DeviceRule, FollowsTheArgumentElseTheInputs) {
  const auto on = [](Device device, const Dims& sizes) {
    TensorSpec tensor = floats(sizes);
    tensor.device = device;
    return tensor;
  };
  const auto ruled = [](const Call& call) {
    const Outcome outcome = with_devices_by_rule(call, returning({}));
    return outcome.returned() ? name(std::get<TensorResult>(outcome.results[0]).device) : "no rule";
  };
  const TensorSpec cuda = on(Device::cuda(0), {2});
  EXPECT_EQ(ruled(call_of("aten::add.Tensor", {{"self", floats({})}, {"other", cuda}})), "cuda:0");
  EXPECT_EQ(ruled(call_of("aten::add.Tensor", {{"self", floats({2})}, {"other", cuda}})),
            "no rule");
  EXPECT_EQ(ruled(call_of("aten::expand_as.default", {{"self", floats({})}, {"other", cuda}})),
            "no rule");
  EXPECT_EQ(ruled(call_of("aten::_to_copy.default", {{"self", cuda}, {"device", "meta"}})), "meta");
}

TEST(Symptom, IsTheSameForEveryCaseOfOneCheck) {
  const Schema& schema = *relu().schema;
  EXPECT_EQ(
      error_symptom("relu(): expected Float of shape [2, s0*3] but got torch.int64 (4)", schema),
      error_symptom("relu_out: expected c10::Half of shape [] but got torch.bool (-12)", schema));
  EXPECT_NE(error_symptom("stride must be positive", schema),
            error_symptom("padding must be positive", schema));
}

}  // namespace
}  // namespace conform
