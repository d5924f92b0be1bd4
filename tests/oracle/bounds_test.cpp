#include <algorithm>
#include <numeric>
#include <random>

#include "calls.h"
#include "oracle/numbers/matrix.h"
#include "tolerances.h"

// Bounds must be safe, admitting every correct kernel, and tight, refusing one with a mistake.

namespace conform::testing {
namespace {

using enum DType;

TEST(Bounds, AlphaMayBeRoundedOrNotEvenUnderCancellation) {
  const auto half = [](double x) { return round_to(Float16, x); };
  for (const double b : draws(200, Float16, -8, 8, 1)) {
    const double a = half(-0.3 * b);
    const TensorResult sum =
        result("add.Tensor",
               {{"self", holding({a}, Float16)}, {"other", holding({b}, Float16)}, {"alpha", 0.3}});
    EXPECT_TRUE(admits(sum, a + half(half(0.3) * b))) << b;
    EXPECT_TRUE(admits(sum, a + 0.3F * b)) << b;
  }
}

TEST(Bounds, FourUlpsOffIsRefused) {
  for (const char* op : {"exp.default", "log.default", "sqrt.default", "reciprocal.default"}) {
    for (const DType dtype : {Float16, BFloat16, Float32}) {
      for (const double x : draws(20, dtype, 1.5, 4, 2)) {
        const TensorResult reference = result(op, {{"self", holding({x}, dtype)}});
        EXPECT_TRUE(admits(reference, reals(reference)[0]));
        EXPECT_FALSE(admits(reference, ulps_off(reals(reference)[0], dtype, 4))) << op << x;
      }
    }
  }
}

TEST(Bounds, SumAdmitsAnyOrderButNoHalfAccumulatorOrDroppedTerm) {
  std::vector<double> terms = draws(1000, Float16, 0.5, 1, 3);
  const TensorResult sum =
      result("sum.dim_IntList", {{"self", holding(terms, Float16)}, {"dim", Dims{0}}});
  EXPECT_TRUE(admits(sum, sum_in(Float32, terms)));
  EXPECT_FALSE(admits(sum, sum_in(Float16, terms)));
  std::sort(terms.begin(), terms.end());
  EXPECT_TRUE(admits(sum, sum_in(Float32, terms)));
  terms.pop_back();
  EXPECT_FALSE(admits(sum, sum_in(Float32, terms)));
}

TEST(Bounds, VarianceRefusesTheTextbookFormulaOnALargeMean) {
  const std::vector<double> samples = draws(20, Float32, 4000, 4001, 4);
  std::vector<double> squares;
  for (const double x : samples) squares.push_back(round_to(Float32, x * x));
  const double total = sum_in(Float32, samples);
  const TensorResult variance = result("var.correction", {{"self", holding(samples, Float32)}});
  EXPECT_FALSE(admits(variance, (sum_in(Float32, squares) - total * total / 20) / 19));
}

TEST(Bounds, AnOverflowThatDependsOnTheOrderAdmitsAnything) {
  const auto bound = [](const std::string& op, const TensorSpec& self) {
    return bounds(result(op, {{"self", self}})).at(0);
  };
  EXPECT_EQ(bound("mean.default", floats({3e38, 3e38, -3e38})), kInf);
  EXPECT_EQ(bound("prod.default", floats({300, 300, 0.001}, Float16)), kInf);
  EXPECT_LT(bound("prod.default", floats({200, 300, 0.001}, Float16)), 0.1);
}

TEST(Bounds, AWiderOutStillAllowsForTheResultsOwnRounding) {
  const TensorResult sum = result(
      "add.out",
      {{"self", floats({2048}, Float16)}, {"other", floats({1}, Float16)}, {"out", floats({0})}});
  EXPECT_TRUE(admits(sum, 2048));
  EXPECT_FALSE(admits(sum, 2046));
}

TEST(Bounds, MatrixProductBoundsEachDotProduct) {
  const auto single = [](double x) { return oracle::Real(x, 0, Float32); };
  const std::vector left{single(1e4), single(-1e4), single(1), single(2)};
  const std::vector right{single(3), single(3)};
  const std::vector product = oracle::matrix_product<oracle::Real>(left, right, {2, 2, 1});
  EXPECT_EQ(product.at(0).value, 0);
  EXPECT_NEAR(product.at(0).error, 6e4 * 0x1p-23, 1e-6);
  EXPECT_EQ(product.at(1).value, 9);
}

}  // namespace
}  // namespace conform::testing
