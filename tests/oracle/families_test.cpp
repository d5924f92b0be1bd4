#include "calls.h"

namespace conform::testing {
namespace {

using enum DType;
using ::testing::ElementsAre;

const TensorSpec kMatrix = tensor(Int32, {2, 3}, {1, 2, 3, 4, 5, 6});

TEST(Constructors, FullInfersItsDTypeAndChecksTheValue) {
  EXPECT_EQ(result("full.default", {{"size", Dims{2}}, {"fill_value", 3}}).dtype, Int64);
  EXPECT_TRUE(
      run("full.default", {{"size", Dims{2}}, {"fill_value", 300}, {"dtype", Int8}}).refused());
}

TEST(Constructors, LikeFormsKeepTheOrderAndCloseTheGaps) {
  EXPECT_EQ(result("zeros_like.default", {{"self", strided({2, 3}, {2, 8})}}).strides,
            (Dims{1, 2}));
}

TEST(Constructors, UninitialisedResultsHaveNoValues) {
  EXPECT_FALSE(result("empty.memory_format", {{"size", Dims{2}}}).elements.has_value());
}

TEST(Constructors, HugeSizesAreDeclinedAndImpossibleOnesRejected) {
  EXPECT_EQ(run("zeros.default", {{"size", Dims{1L << 40}}}).status, Status::Declined);
  EXPECT_EQ(run("zeros.default", {{"size", Dims{1L << 40, 1L << 40}}}).status, Status::Rejected);
}

TEST(Constructors, ArangeStopsBeforeTheEnd) {
  EXPECT_THAT(integers(result("arange.start_step", {{"start", 5}, {"end", -1}, {"step", -3}})),
              ElementsAre(5, 2));
}

TEST(Copies, ToReturnsSelfOnlyIfNothingChanges) {
  const auto moved = [](const char* device) {
    return result("to.device", {{"self", kMatrix}, {"device", device}, {"dtype", Int32}});
  };
  EXPECT_EQ(moved("cpu").shares, "self");
  EXPECT_EQ(moved("cuda:0").shares, "");
  EXPECT_EQ(moved("cuda:0").device, Device::cuda(0));
}

TEST(Copies, UndefinedCastsAdmitAnything) {
  const TensorResult cast =
      result("_to_copy.default", {{"self", floats({-2.7, 128, kNan})}, {"dtype", Int8}});
  EXPECT_EQ(integers(cast)[0], -2);
  EXPECT_THAT(bounds(cast), ElementsAre(0, kInf, kInf));
}

TEST(Copies, SliceScatterReplacesAPart) {
  EXPECT_THAT(
      integers(result("slice_scatter.default", {{"self", kMatrix},
                                                {"src", tensor(Int32, {2, 2}, {7, 8, 9, 0})},
                                                {"dim", 1},
                                                {"step", 2}})),
      ElementsAre(7, 2, 8, 9, 5, 0));
}

TEST(Views, DiagonalSharesItsStorage) {
  const TensorResult diagonal = result("diagonal.default", {{"self", kMatrix}, {"offset", 1}});
  EXPECT_EQ(diagonal.shares, "self");
  EXPECT_EQ(diagonal.offset, 1);
  EXPECT_THAT(integers(diagonal), ElementsAre(2, 6));
}

TEST(Views, ViewCannotSpanAGap) {
  const TensorSpec padded_rows = strided({2, 4}, {5, 1});
  EXPECT_EQ(result("view.default", {{"self", padded_rows}, {"size", Dims{2, -1, 2}}}).strides,
            (Dims{5, 2, 1}));
  EXPECT_TRUE(run("view.default", {{"self", padded_rows}, {"size", Dims{8}}}).refused());
}

TEST(Rearranging, MovesTheRightElements) {
  EXPECT_THAT(integers(result("flip.default", {{"self", kMatrix}, {"dims", Dims{-1}}})),
              ElementsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(integers(result("repeat.default", {{"self", kMatrix}, {"repeats", Dims{1, 2}}})),
              ElementsAre(1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6));
  const Value::List parts{kMatrix, tensor(Int64, {2, 1}, {0, 9})};
  EXPECT_THAT(integers(result("cat.default", {{"tensors", parts}, {"dim", 1}})),
              ElementsAre(1, 2, 3, 0, 4, 5, 6, 9));
}

TEST(Reductions, FoldAlongTheGivenDimensions) {
  const TensorResult sums = result("sum.dim_IntList", {{"self", kMatrix}, {"dim", Dims{0}}});
  EXPECT_EQ(sums.dtype, Int64);
  EXPECT_THAT(integers(sums), ElementsAre(5, 7, 9));
  EXPECT_THAT(integers(result("prod.dim_int", {{"self", kMatrix}, {"dim", 1}})),
              ElementsAre(6, 120));
  EXPECT_THAT(integers(result("cumsum.default", {{"self", kMatrix}, {"dim", 0}})),
              ElementsAre(1, 2, 3, 5, 7, 9));
  EXPECT_THAT(reals(result("var.correction", {{"self", floats({1, 2, 6})}})), near({7}));
}

TEST(Reductions, ExtremesTakeTheFirstTieOrNaN) {
  EXPECT_THAT(integers(result("argmax.default", {{"self", floats({1, 3, 3})}})), ElementsAre(1));
  EXPECT_THAT(integers(result("argmin.default", {{"self", floats({1, kNan, kNan})}})),
              ElementsAre(1));
}

NamedArguments sampling(int interpolation, int padding, double x, double y) {
  return {{"input", tensor(Float32, {1, 1, 2, 2}, {1, 2, 3, 4})},
          {"grid", tensor(Float32, {1, 1, 1, 2}, {x, y})},
          {"interpolation_mode", interpolation},
          {"padding_mode", padding},
          {"align_corners", true}};
}

TEST(GridSampling, InterpolatesAndPads) {
  const auto sample = [](int interpolation, int padding, double x, double y) {
    return reals(result("grid_sampler_2d.default", sampling(interpolation, padding, x, y)));
  };
  EXPECT_THAT(sample(0, 0, 0.5, 0), near({2.75}));
  EXPECT_THAT(sample(0, 0, 2, -1), near({1}));
  EXPECT_THAT(sample(0, 1, 2, -1), near({2}));
  EXPECT_THAT(sample(0, 2, 2, -1), near({1.5}));
  EXPECT_THAT(sample(1, 0, 0.5, 0.5), near({4}));
  EXPECT_THAT(sample(2, 0, 0, 0), near({10 * 0.59375 * 0.59375}));
}

TEST(GridSampling, BackwardSpreadsTheGradient) {
  NamedArguments arguments = sampling(0, 0, 0.5, 0);
  arguments.emplace_back("grad_output", tensor(Float32, {1, 1, 1, 1}, {8}));
  arguments.emplace_back("output_mask", Value::List{true, false});
  EXPECT_THAT(reals(result("grid_sampler_2d_backward.default", arguments, 0)), near({1, 3, 1, 3}));
  EXPECT_THAT(reals(result("grid_sampler_2d_backward.default", arguments, 1)), near({4, 8}));
}

}  // namespace
}  // namespace conform::testing
