#include "tolerances.h"

namespace conform::testing {
namespace {

using enum DType;

TensorSpec drawn(const Dims& sizes, unsigned seed = 1, DType dtype = Float16) {
  const std::vector<double> values = draws(element_count(sizes), dtype, 0.5, 2, seed);
  return tensor(dtype, sizes, {values.begin(), values.end()});
}

TensorSpec ones(const Dims& sizes, DType dtype = Float16) {
  TensorSpec spec = tensor(dtype, sizes);
  spec.data = TensorSpec::Fill{1};
  return spec;
}

struct Example {
  std::string op;
  NamedArguments arguments;
};

/// Calls whose first element is the sum of the terms, times `scale`.
struct Summation {
  Example example;
  double scale = 1;
};

std::vector<Summation> summations(const std::vector<double>& terms) {
  const std::int64_t n = std::ssize(terms);
  const auto shaped = [&](const Dims& sizes) {
    return tensor(Float16, sizes, {terms.begin(), terms.end()});
  };
  TensorSpec zeros = tensor(Int64, {n});
  zeros.data = TensorSpec::Fill{0};
  const TensorSpec zero = floats({0}, Int64);
  return {
      {{"mm.default", {{"self", shaped({1, n})}, {"mat2", ones({n, 1})}}}},
      {{"convolution.default",
        {{"input", shaped({1, 1, n})},
         {"weight", ones({1, 1, n})},
         {"bias", None{}},
         {"stride", Dims{1}},
         {"padding", Dims{0}},
         {"dilation", Dims{1}},
         {"transposed", false},
         {"output_padding", Dims{0}},
         {"groups", 1}}}},
      {{"avg_pool1d.default", {{"self", shaped({1, n})}, {"kernel_size", Dims{n}}}}, 1.0 / n},
      {{"_adaptive_avg_pool2d.default", {{"self", shaped({1, 1, n})}, {"output_size", Dims{1, 1}}}},
       1.0 / n},
      {{"scatter_add.default",
        {{"self", floats({0}, Float16)}, {"dim", 0}, {"index", zeros}, {"src", shaped({n})}}}},
      {{"_embedding_bag.default",
        {{"weight", ones({1, 1})},
         {"indices", zeros},
         {"offsets", zero},
         {"per_sample_weights", shaped({n})}}}},
  };
}

TEST(NnBounds, CatchAHalfAccumulatorAndADroppedTerm) {
  const std::vector<double> terms = draws(300, Float16, 1, 1.1, 3);
  const double exact = sum_in(Float64, terms);
  for (const auto& [example, scale] : summations(terms)) {
    SCOPED_TRACE(example.op);
    const TensorResult reference = result(example.op, example.arguments);
    EXPECT_TRUE(admits(reference, sum_in(Float32, terms) * scale));
    EXPECT_FALSE(admits(reference, sum_in(Float16, terms) * scale));
    EXPECT_FALSE(admits(reference, (exact - terms.back()) * scale));
  }
}

std::vector<Example> half_precision_examples() {
  const Value::List input_only{true, false, false};
  return {
      {"addmm.default",
       {{"self", drawn({2})},
        {"mat1", drawn({2, 40})},
        {"mat2", drawn({40, 2}, 2)},
        {"alpha", 0.3}}},
      {"upsample_bilinear2d.vec",
       {{"input", drawn({1, 1, 5, 5})},
        {"output_size", Dims{3, 3}},
        {"align_corners", false},
        {"scale_factors", None{}}}},
      {"max_pool2d_with_indices.default", {{"self", drawn({1, 2, 2})}, {"kernel_size", Dims{2}}}},
      {"reflection_pad1d.default", {{"self", drawn({1, 3})}, {"padding", Dims{1, 1}}}},
      {"_softmax.default", {{"self", drawn({50})}, {"dim", 0}, {"half_to_float", false}}},
      {"_log_softmax.default", {{"self", drawn({50})}, {"dim", 0}, {"half_to_float", false}}},
      {"native_layer_norm.default",
       {{"input", drawn({50})},
        {"normalized_shape", Dims{50}},
        {"weight", drawn({50}, 2)},
        {"bias", None{}},
        {"eps", 1e-5}}},
      {"native_group_norm_backward.default",
       {{"grad_out", drawn({1, 2, 9}, 2)},
        {"input", drawn({1, 2, 9})},
        {"mean", drawn({1, 1}, 3)},
        {"rstd", drawn({1, 1}, 4)},
        {"weight", None{}},
        {"N", 1},
        {"C", 2},
        {"HxW", 9},
        {"group", 1},
        {"output_mask", input_only}}},
      {"_native_batch_norm_legit_no_training.default",
       {{"input", drawn({4, 2})},
        {"weight", None{}},
        {"bias", None{}},
        {"running_mean", drawn({2}, 2)},
        {"running_var", drawn({2}, 3)},
        {"momentum", 0.1},
        {"eps", 1e-5}}},
      {"sort.default", {{"self", drawn({5})}}},
  };
}

TEST(NnBounds, CatchAHalfResultFourUlpOff) {
  for (const auto& [op, arguments] : half_precision_examples()) {
    SCOPED_TRACE(op);
    const TensorResult reference = result(op, arguments);
    const double value = reals(reference).at(0);
    EXPECT_TRUE(admits(reference, value));
    EXPECT_FALSE(admits(reference, ulps_off(value, Float16, 4)));
    EXPECT_FALSE(admits(reference, ulps_off(value, Float16, -4)));
  }
}

TEST(NnBounds, CatchATermDroppedFromADistanceOrATransform) {
  const TensorSpec row = drawn({1, 64}, 1, Float32);
  const double last = row.elements().back().to_double();
  const TensorResult spectrum =
      result("_fft_r2c.default",
             {{"self", row}, {"dim", Dims{1}}, {"normalization", 0}, {"onesided", true}});
  EXPECT_FALSE(admits(spectrum, reals(spectrum).at(0) - last));
  const TensorResult distance =
      result("_cdist_forward.default",
             {{"x1", row}, {"x2", ones({1, 64}, Float32)}, {"p", 1.0}, {"compute_mode", None{}}});
  EXPECT_FALSE(admits(distance, reals(distance).at(0) - std::abs(last - 1)));
}

TensorResult addmm_of_nothing(DType dtype, double addend, double beta) {
  return result("addmm.default", {{"self", holding({addend}, dtype)},
                                  {"mat1", tensor(dtype, {1, 0})},
                                  {"mat2", tensor(dtype, {0, 1})},
                                  {"beta", beta}});
}

TEST(NnBounds, AdmitARoundedBetaWhenThereIsNothingToMultiply) {
  for (const DType dtype : {Float16, BFloat16}) {
    for (const double addend : draws(50, dtype, 1, 2, 1)) {
      const TensorResult reference = addmm_of_nothing(dtype, addend, 0.3);
      EXPECT_TRUE(admits(reference, addend * 0.3));
      EXPECT_TRUE(admits(reference, addend * round_to(dtype, 0.3)));
      EXPECT_FALSE(admits(reference, ulps_off(addend * 0.3, dtype, 4)));
    }
  }
}

TEST(NnBounds, KeepNanOutOfAnEmptyProductOnlyByABetaOfExactlyZero) {
  EXPECT_EQ(reals(addmm_of_nothing(Float32, NAN, 0)).at(0), 0);
  EXPECT_TRUE(std::isnan(reals(addmm_of_nothing(Float32, NAN, 1e-60)).at(0)));
}

TEST(NnBounds, AdmitABfloat16DotProductThatFlushesSubnormals) {
  const TensorResult product =
      result("mm.default", {{"self", tensor(BFloat16, {1, 1}, {0x1p-130})},
                            {"mat2", tensor(BFloat16, {1, 1}, {0x1p100})}});
  EXPECT_TRUE(admits(product, 0x1p-30));
  EXPECT_TRUE(admits(product, 0));
}

}  // namespace
}  // namespace conform::testing
