#include "calls.h"

namespace conform::testing {
namespace {

using enum DType;
using ::testing::ElementsAre;

TEST(Arithmetic, RsubScalesSelfAndBroadcasts) {
  const TensorResult difference = result("rsub.Tensor", {{"self", tensor(Int32, {2, 1}, {1, 2})},
                                                         {"other", floats({10, 20}, Float16)},
                                                         {"alpha", 3}});
  EXPECT_EQ(difference.dtype, Float16);
  EXPECT_EQ(difference.sizes, (Dims{2, 2}));
  EXPECT_THAT(reals(difference), ElementsAre(7, 17, 4, 14));
}

TEST(Arithmetic, TheLeastIntegerAsAlphaChangesItsSignAmongFloats) {
  const NamedArguments arguments{
      {"self", floats({1})}, {"other", 0}, {"alpha", std::int64_t{INT64_MIN}}};
  EXPECT_THAT(reals(result("rsub.Scalar", arguments)), ElementsAre(0x1p63));
}

TEST(Arithmetic, IntegersWrapAround) {
  EXPECT_THAT(integers(result("add.Scalar", {{"self", floats({127, 1}, Int8)}, {"other", 1}})),
              ElementsAre(-128, 2));
}

TEST(Arithmetic, ZeroDimTensorsPromoteOnlyAcrossCategories) {
  const auto dtype = [](DType with_dims, DType zero_dim) {
    return result("add.Tensor", {{"self", tensor(with_dims, {2})}, {"other", tensor(zero_dim, {})}})
        .dtype;
  };
  EXPECT_EQ(dtype(Float16, Float64), Float16);
  EXPECT_EQ(dtype(Int8, Float64), Float64);
  EXPECT_EQ(dtype(Float32, Complex128), Complex64);
}

TEST(Arithmetic, ResultFollowsTheFirstOperandsLayout) {
  const NamedArguments arguments{{"self", strided({2, 3}, {1, 2})},
                                 {"other", strided({2, 3}, {3, 1})}};
  EXPECT_EQ(result("sub.Tensor", arguments).strides, (Dims{1, 2}));
  EXPECT_EQ(result("rsub.Tensor", arguments).strides, (Dims{3, 1}));
}

TEST(Arithmetic, InPlaceFormWritesSelf) {
  const Outcome outcome = run("add_.Tensor", {{"self", floats({1, 2})}, {"other", SameAs{"self"}}});
  EXPECT_THAT(outcome.written, ElementsAre("self"));
  EXPECT_EQ(std::get<TensorResult>(outcome.results.at(0)).shares, "self");
  EXPECT_THAT(reals(std::get<TensorResult>(outcome.results.at(0))), ElementsAre(2, 4));
}

TEST(Arithmetic, AddReluClampsAtZero) {
  EXPECT_THAT(reals(result("_add_relu.Scalar", {{"self", floats({-3, 1, kNan})}, {"other", 1}})),
              near({0, 2, kNan}));
}

TEST(Arithmetic, RefusesWhatEagerRefuses) {
  const TensorSpec bytes = tensor(Int8, {2});
  const auto status = [&](const TensorSpec& self, const Scalar& alpha) {
    return run("sub_.Tensor", {{"self", self}, {"other", bytes}, {"alpha", alpha}}).status;
  };
  EXPECT_EQ(status(bytes, 128), Status::Returned);
  EXPECT_EQ(status(bytes, 129), Status::Rejected);
  EXPECT_EQ(status(bytes, 0.5), Status::Rejected);
  EXPECT_EQ(status(tensor(Int8, {1}), 1), Status::Rejected);
  EXPECT_EQ(status(strided({2}, {0}), 1), Status::Rejected);
}

TEST(Rounding, HalvesGoToEvenExactly) {
  const TensorResult rounded = result("round.default", {{"self", floats({0.5, 1.5, -2.5})}});
  EXPECT_THAT(reals(rounded), ElementsAre(0, 2, -2));
  EXPECT_THAT(bounds(rounded), ElementsAre(0, 0, 0));
}

TEST(Rounding, DecimalsAdmitBothSidesOnlyBesideAStep) {
  const TensorResult rounded =
      result("round.decimals", {{"self", floats({0.26, 0.35})}, {"decimals", 1}});
  EXPECT_NEAR(reals(rounded)[0], 0.3, 1e-12);
  EXPECT_LT(bounds(rounded)[0], 1e-7);
  EXPECT_NEAR(bounds(rounded)[1], 0.1, 1e-6);
}

TEST(Devices, OnlyAZeroDimCpuOperandYields) {
  TensorSpec on_gpu = tensor(Float32, {});
  on_gpu.device = Device::cuda(1);
  const TensorSpec scalar = tensor(Float32, {});
  EXPECT_EQ(result("add.Tensor", {{"self", scalar}, {"other", on_gpu}}).device, Device::cuda(1));
  EXPECT_TRUE(run("add_.Tensor", {{"self", scalar}, {"other", on_gpu}}).refused());
  EXPECT_TRUE(run("add.Tensor", {{"self", floats({1})}, {"other", on_gpu}}).refused());
}

TEST(Out, IsResizedAsTheOperandsLieUnlessTheFormIsGenerated) {
  const TensorSpec columns = strided({2, 3}, {1, 2});
  const TensorSpec out = tensor(Float32, {0});
  EXPECT_EQ(result("add.out", {{"self", columns}, {"other", columns}, {"out", out}}).strides,
            (Dims{1, 2}));
  EXPECT_EQ(result("add.Scalar_out", {{"self", columns}, {"other", 1}, {"out", out}}).strides,
            (Dims{3, 1}));
}

TEST(Division, IntegersRoundAsTheModeSays) {
  const auto divided = [](const std::string& op, NamedArguments arguments) {
    arguments.insert(arguments.end(),
                     {{"self", floats({7, -7, -128}, Int8)}, {"other", floats({2, 2, -1}, Int8)}});
    return integers(result(op, arguments));
  };
  EXPECT_THAT(divided("div.Tensor_mode", {{"rounding_mode", "floor"}}), ElementsAre(3, -4, -128));
  EXPECT_THAT(divided("div.Tensor_mode", {{"rounding_mode", "trunc"}}), ElementsAre(3, -3, -128));
  EXPECT_THAT(divided("remainder.Tensor", {}), ElementsAre(1, 1, 0));
  EXPECT_THAT(divided("fmod.Tensor", {}), ElementsAre(1, -1, 0));
}

TEST(Division, ADivisorThatWrapsToZeroIsRejected) {
  EXPECT_TRUE(run("remainder.Scalar", {{"self", tensor(Int8, {1})}, {"other", 256}}).refused());
}

TEST(Comparisons, RoundTheScalarToTheTensorsDType) {
  EXPECT_THAT(
      integers(result("eq.Scalar", {{"self", floats({0.1, 0.2}, Float16)}, {"other", 0.1}})),
      ElementsAre(1, 0));
}

TEST(Comparisons, ClampPassesNaNAndPrefersTheUpperLimit) {
  EXPECT_THAT(reals(result("clamp.default", {{"self", floats({0, kNan})}, {"min", 2}, {"max", 1}})),
              near({1, kNan}));
}

TEST(Logic, WherePicksAndPromotes) {
  const TensorResult picked = result("where.self", {{"condition", floats({true, false}, Bool)},
                                                    {"self", floats({1}, Int64)},
                                                    {"other", floats({2.5})}});
  EXPECT_EQ(picked.dtype, Float32);
  EXPECT_THAT(reals(picked), ElementsAre(1, 2.5));
}

TEST(Powers, NegativeIntegerExponentsKeepOnlyUnits) {
  EXPECT_THAT(integers(result("pow.Tensor_Tensor", {{"self", floats({2, -1, 3}, Int64)},
                                                    {"exponent", floats({-1, -3, 4}, Int64)}})),
              ElementsAre(0, -1, 81));
}

TEST(Functions, GiveKnownValues) {
  const auto at_one = [](const std::string& op) {
    return reals(result(op, {{"self", floats({1})}}));
  };
  EXPECT_THAT(at_one("gelu.default"), near({0.84134475}));
  EXPECT_THAT(at_one("sigmoid.default"), near({0.73105858}));
  EXPECT_THAT(at_one("atanh.default"), near({kInf}));
  EXPECT_THAT(reals(result("sqrt.default", {{"self", floats({-4}, Complex64)}})), near({0, 2}));
}

}  // namespace
}  // namespace conform::testing
