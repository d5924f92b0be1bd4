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

}  // namespace
}  // namespace conform::testing
