#include "calls.h"

namespace conform::testing {
namespace {

using enum DType;
using ::testing::ElementsAre;

Value all_three() { return Value::List(3, true); }

/// Holds 1, 2, 3, …
TensorSpec counting(const Dims& sizes, DType dtype = Float32) {
  TensorSpec::Values values;
  for (std::int64_t i = 1; i <= element_count(sizes); ++i) values.emplace_back(i);
  return tensor(dtype, sizes, values);
}

TensorSpec longs(const TensorSpec::Values& values) { return floats(values, Int64); }

NamedArguments convolving(TensorSpec input, TensorSpec weight, bool transposed,
                          const NamedArguments& more) {
  NamedArguments arguments{{"input", std::move(input)}, {"weight", std::move(weight)},
                           {"stride", Dims{2}},         {"padding", Dims{1}},
                           {"dilation", Dims{1}},       {"transposed", transposed},
                           {"output_padding", Dims{0}}, {"groups", 1}};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

TEST(Matmul, BetaOfZeroKeepsANanOut) {
  const TensorResult sum = result("addmm.default", {{"self", floats({kNan, 1.0})},
                                                    {"mat1", counting({1, 2})},
                                                    {"mat2", counting({2, 2})},
                                                    {"beta", 0},
                                                    {"alpha", 2}});
  EXPECT_THAT(reals(sum), near({14, 20}));
}

TEST(Matmul, IntegersWrapAroundAndBoolHasNoKernel) {
  const TensorSpec large = tensor(Int8, {1, 1, 1}, {100});
  EXPECT_THAT(integers(result("bmm.default", {{"self", large}, {"mat2", large}})), ElementsAre(16));
  const TensorSpec flags = tensor(Bool, {2, 2});
  EXPECT_EQ(run("mm.default", {{"self", flags}, {"mat2", flags}}).status, Status::Unimplemented);
}

TEST(Distances, FollowTheirNorm) {
  const TensorSpec points = tensor(Float32, {2, 2}, {0.0, 0.0, 3.0, 4.0});
  for (const auto& [p, expected] : {std::pair{0.0, 2.0}, {1.0, 7.0}, {2.0, 5.0}, {kInf, 4.0}}) {
    EXPECT_THAT(reals(result("_pdist_forward.default", {{"self", points}, {"p", p}})),
                near({expected}));
  }
}

TEST(Convolution, SlidesOverThePaddedInput) {
  const NamedArguments bias{{"bias", floats({10.0})}};
  const TensorSpec input = counting({1, 1, 3});
  EXPECT_THAT(reals(result("convolution.default", convolving(input, input, false, bias))),
              near({18, 18}));
  EXPECT_THAT(reals(result("convolution.default", convolving(input, input, true, bias))),
              near({12, 15, 14, 19, 16}));
}

TEST(Convolution, HasThreeGradients) {
  const NamedArguments call = convolving(
      counting({1, 1, 3}), counting({1, 1, 3}), false,
      {{"grad_output", counting({1, 1, 2})}, {"bias_sizes", None{}}, {"output_mask", all_three()}});
  EXPECT_THAT(reals(result("convolution_backward.default", call, 0)), near({2, 5, 4}));
  EXPECT_THAT(reals(result("convolution_backward.default", call, 1)), near({4, 7, 2}));
  EXPECT_THAT(reals(result("convolution_backward.default", call, 2)), near({3}));
}

TEST(Convolution, KeepsChannelsLast) {
  const NamedArguments call = convolving(strided({2, 2, 3, 3}, {18, 1, 6, 2}),
                                         tensor(Float32, {4, 2, 3, 3}), false, {{"bias", None{}}});
  EXPECT_THAT(result("convolution.default", call).strides, ElementsAre(16, 1, 8, 4));
}

TEST(Pooling, AnAverageCountsThePaddingButNotTheOverhang) {
  const TensorResult means = result("avg_pool1d.default", {{"self", counting({1, 4})},
                                                           {"kernel_size", Dims{3}},
                                                           {"stride", Dims{2}},
                                                           {"padding", Dims{1}},
                                                           {"ceil_mode", true}});
  EXPECT_THAT(reals(means), near({1, 3, 2}));
}

TEST(Pooling, NanIsTheMaximumAndATieLeavesTheIndexOpen) {
  const NamedArguments call{{"self", tensor(Float32, {1, 1, 4}, {1.0, kNan, 0.0, -0.0})},
                            {"kernel_size", Dims{1, 2}}};
  EXPECT_THAT(reals(result("max_pool2d_with_indices.default", call)), near({kNan, 0}));
  const TensorResult indices = result("max_pool2d_with_indices.default", call, 1);
  EXPECT_THAT(integers(indices), ElementsAre(1, 2));
  EXPECT_THAT(bounds(indices), ElementsAre(0, kInf));
}

TEST(Pooling, AdaptiveWindowsOverlap) {
  EXPECT_THAT(reals(result("adaptive_avg_pool1d.default",
                           {{"self", counting({1, 5})}, {"output_size", Dims{3}}})),
              near({1.5, 3, 4.5}));
}

TEST(Padding, MayCutOneEndWhileItExtendsTheOther) {
  const TensorSpec row = counting({1, 4});
  EXPECT_THAT(reals(result("reflection_pad1d.default", {{"self", row}, {"padding", Dims{-2, 3}}})),
              near({3, 4, 3, 2, 1}));
  EXPECT_THAT(
      reals(result("constant_pad_nd.default", {{"self", row}, {"pad", Dims{1, -2}}, {"value", 9}})),
      near({9, 1, 2}));
  EXPECT_TRUE(run("reflection_pad1d.default", {{"self", row}, {"padding", Dims{4, 0}}}).refused());
}

TEST(Upsampling, BlendsAroundPixelCentres) {
  const TensorResult image = result("upsample_bilinear2d.vec", {{"input", counting({1, 1, 1, 2})},
                                                                {"output_size", Dims{1, 4}},
                                                                {"align_corners", false},
                                                                {"scale_factors", None{}}});
  EXPECT_THAT(reals(image), near({1, 1.25, 1.75, 2}));
}

TEST(Norms, TrainingMovesTheRunningStatistics) {
  const Outcome outcome =
      run("_native_batch_norm_legit.default", {{"input", tensor(Float32, {2, 1}, {1.0, 5.0})},
                                               {"weight", None{}},
                                               {"bias", None{}},
                                               {"running_mean", floats({1.0})},
                                               {"running_var", floats({2.0})},
                                               {"training", true},
                                               {"momentum", 0.5},
                                               {"eps", 0.0}});
  EXPECT_THAT(reals(std::get<TensorResult>(outcome.results.at(0))), near({-1, 1}));
  EXPECT_THAT(outcome.written, ElementsAre("running_mean", "running_var"));
  EXPECT_THAT(reals(outcome.arguments_after.at(0).tensor), near({2}));
  EXPECT_THAT(reals(outcome.arguments_after.at(1).tensor), near({5}));
}

TEST(Norms, ALayerHasThreeGradients) {
  const NamedArguments call{{"grad_out", floats({3.0, 0.0, 0.0})},
                            {"input", counting({3})},
                            {"normalized_shape", Dims{3}},
                            {"mean", floats({2.0})},
                            {"rstd", floats({1.0})},
                            {"weight", counting({3})},
                            {"bias", counting({3})},
                            {"output_mask", all_three()}};
  EXPECT_THAT(reals(result("native_layer_norm_backward.default", call, 0)), near({1, -1, 0}));
  EXPECT_THAT(reals(result("native_layer_norm_backward.default", call, 1)), near({-3, 0, 0}));
  EXPECT_THAT(reals(result("native_layer_norm_backward.default", call, 2)), near({3, 0, 0}));
}

TEST(Softmax, SurvivesLargeLogitsButNotAnInfiniteOne) {
  const auto softmax = [](const TensorSpec& logits) {
    return reals(
        result("_softmax.default", {{"self", logits}, {"dim", 0}, {"half_to_float", false}}));
  };
  EXPECT_THAT(softmax(floats({1e30, 1e30, -kInf})), near({0.5, 0.5, 0}));
  EXPECT_THAT(softmax(floats({kInf, 0.0})), near({kNan, kNan}));
}

TEST(Indexing, SeparatedIndicesMoveToTheFront) {
  const Value::List indices{longs({0, -1}), None{}, longs({1})};
  const TensorResult picked =
      result("index.Tensor", {{"self", counting({2, 3, 2})}, {"indices", indices}});
  EXPECT_THAT(picked.sizes, ElementsAre(2, 3));
  EXPECT_THAT(reals(picked), near({2, 4, 6, 8, 10, 12}));
}

TEST(Indexing, DuplicatesAddUpOrLeaveAChoice) {
  const NamedArguments call{
      {"self", counting({2})}, {"dim", 0}, {"index", longs({1, 1})}, {"src", floats({5, 8})}};
  EXPECT_THAT(reals(result("scatter_add.default", call)), near({1, 15}));
  EXPECT_THAT(bounds(result("scatter.src", call)), ElementsAre(0, 3));
}

TEST(Indexing, RefusesAnIndexOutOfRange) {
  for (const char* op : {"gather.default", "index_select.default"}) {
    for (const int index : {-1, 2}) {
      EXPECT_EQ(run(op, {{"self", counting({2})}, {"dim", 0}, {"index", longs({index})}}).status,
                Status::Rejected);
    }
  }
}

TEST(Embedding, ABagLeavesThePaddingOut) {
  const NamedArguments call{{"weight", counting({3, 1})},
                            {"indices", longs({0, 1, 2})},
                            {"offsets", longs({0, 3})},
                            {"mode", 1},
                            {"padding_idx", 0}};
  EXPECT_THAT(reals(result("_embedding_bag.default", call)), near({2.5, 0}));
  EXPECT_THAT(integers(result("_embedding_bag.default", call, 2)), ElementsAre(2, 0));
}

TEST(Sorting, PutsNanLastAndLeavesTiesOpen) {
  const NamedArguments call{{"self", floats({kNan, 2.0, -kInf, 2.0})}};
  EXPECT_THAT(reals(result("sort.default", call)), near({-kInf, 2, 2, kNan}));
  EXPECT_THAT(integers(result("sort.default", call, 1)), ElementsAre(2, 1, 3, 0));
  EXPECT_THAT(bounds(result("sort.default", call, 1)), ElementsAre(0, kInf, kInf, 0));
}

TEST(Fourier, TheInverseUndoesTheTransform) {
  const TensorResult spectrum =
      result("_fft_r2c.default",
             {{"self", counting({4})}, {"dim", Dims{0}}, {"normalization", 0}, {"onesided", true}});
  EXPECT_THAT(reals(spectrum), near({10, 0, -2, 2, -2, 0}));
  const TensorSpec half = floats({10.0, std::complex(-2.0, 2.0), -2.0}, Complex64);
  EXPECT_THAT(
      reals(result("_fft_c2r.default",
                   {{"self", half}, {"dim", Dims{0}}, {"normalization", 2}, {"last_dim_size", 4}})),
      near({1, 2, 3, 4}));
}

}  // namespace
}  // namespace conform::testing
