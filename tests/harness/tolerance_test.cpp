// The sweep, the oracle as a judge between two sides, and measured tolerances, on kernels whose
// errors are known: the oracle's own values, rounded and then spoilt.

#include <gmock/gmock.h>

#include <cmath>

#include "harness/calls.h"
#include "harness/generate/sweep.h"
#include "harness/tolerance/growth.h"
#include "harness/tolerance/measure.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

using testing::HasSubstr;
constexpr DType kHalf = DType::Float16;

/// Changes the rounded values of the first result.
using Spoil = std::function<void(const Call&, std::vector<double>&)>;

class Spoilt final : public Implementation {
 public:
  explicit Spoilt(Spoil spoil = {}) : spoil_(std::move(spoil)) {}

  std::string name() const override { return "spoilt"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& schema) const override { return oracle_->covers(schema); }

  Outcome run(const Request& request) override {
    Outcome outcome = oracle_->run(request);
    if (!outcome.returned()) return outcome;
    auto& tensor = std::get<TensorResult>(outcome.results.at(0));
    tensor.elements->bounds.clear();
    for (double& value : tensor.elements->reals) value = round_to(tensor.dtype, value);
    if (spoil_ && tensor.dtype == kHalf) spoil_(request.call, tensor.elements->reals);
    return outcome;
  }

 private:
  Spoil spoil_;
  Capabilities capabilities_{.holds_data = true, .devices = Devices::CpuOnly};
  std::unique_ptr<Implementation> oracle_ = make_oracle();
};

Task task_on(const std::string& op, const Spoil& spoil, Workbench& workbench) {
  workbench.add("spoilt", [spoil] { return std::make_unique<Spoilt>(spoil); });
  return {Catalog::bundled().at(op), {"spoilt", "oracle"}};
}

Measurement measured(const std::string& op, const Spoil& spoil, std::int64_t cases) {
  Workbench workbench;
  const Task task = task_on(op, spoil, workbench);
  return measure({task}, {.cases = cases, .dtypes = {kHalf}}, workbench).measurements.at(0);
}

TensorSpec halves(const TensorSpec::Values& values) {
  TensorSpec tensor = TensorSpec::contiguous(kHalf, {std::ssize(values)});
  tensor.data = values;
  return tensor;
}

/// For `neg`: three ulp off at one input, which no draw is likely to meet.
constexpr double kWeakSpot = -777.5;
void err_at_weak_spot(const Call& /*call*/, std::vector<double>& values) {
  std::ranges::replace(values, -kWeakSpot, 1.5 - kWeakSpot);
}

TEST(Sweep, HoldsEveryValueOfEachDType) {
  const std::vector<Call> calls = sweeps(Catalog::bundled().at("aten::exp.default"), {});
  ASSERT_EQ(calls.size(), 2);
  for (const Call& call : calls) {
    const auto& tensor = call["self"].as<TensorSpec>();
    std::set<std::pair<double, bool>> numbers;
    for (const Scalar& value : std::get<TensorSpec::Values>(tensor.data)) {
      const double number = round_to(tensor.dtype, value.to_double());
      if (!std::isnan(number)) numbers.emplace(number, std::signbit(number));
    }
    const std::size_t nans = tensor.dtype == kHalf ? 2046 : 254;
    EXPECT_EQ(numbers.size(), 65536 - nans);
  }
}

TEST(Sweep, IsForUnaryPointwiseOperatorsAndAllowedDTypes) {
  const Catalog& catalog = Catalog::bundled();
  EXPECT_EQ(sweeps(catalog.at("aten::round.decimals"), {kHalf, DType::Int8}).size(), 1);
  EXPECT_TRUE(sweeps(catalog.at("aten::exp.default"), {DType::Float32}).empty());
  EXPECT_TRUE(sweeps(catalog.at("aten::add.Tensor"), {}).empty());
  EXPECT_TRUE(sweeps(catalog.at("aten::mean.default"), {}).empty());
}

TEST(Sweep, FindsOneWrongValueAndShrinksToIt) {
  Workbench workbench;
  const Task task = task_on("aten::neg.default", err_at_weak_spot, workbench);
  const std::vector<Finding> findings = check({task}, {.cases = 1}, workbench)[0].findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].evidence.call["self"].as<TensorSpec>().elements(),
            TensorSpec::Values{kWeakSpot});
}

/// Two sides that give these values for a call of one element.
std::vector<Evidence> judged(const Call& call, double ours, double theirs) {
  Spoilt subject([=](const Call&, std::vector<double>& values) { values = {ours}; });
  Spoilt reference([=](const Call&, std::vector<double>& values) { values = {theirs}; });
  return Examiner(subject, reference).examine(call).evidence;
}

TEST(Judge, SaysWhichSideIsNearerEvenWithinTheBlanketTolerance) {
  const Call call = call_of("aten::neg.default", {{"self", halves({-1.0})}});
  const double off = 1 + 0x1p-9;
  const Mismatch ours = judged(call, off, 1).at(0).mismatch;
  const Mismatch theirs = judged(call, 1, off).at(0).mismatch;
  EXPECT_THAT(ours.message, HasSubstr("the reference is nearer the truth"));
  EXPECT_THAT(theirs.message, HasSubstr("the subject is nearer the truth"));
  EXPECT_NE(ours.symptom, theirs.symptom);
  EXPECT_THAT(judged(call, std::nan(""), off).at(0).mismatch.message,
              HasSubstr("the reference is"));
  EXPECT_TRUE(judged(call, off, off).empty());
}

TEST(Judge, PassesSidesThatDifferWithinTheBounds) {
  // The quotient lies so near a whole number that a kernel may round it to either side.
  const Call call = call_of(
      "aten::div.Tensor_mode",
      {{"self", halves({2047.0})}, {"other", halves({2048.0})}, {"rounding_mode", "floor"}});
  EXPECT_TRUE(judged(call, 0, 1).empty());
  EXPECT_EQ(judged(call, 0, 5).size(), 1);
}

TEST(Closeness, GivesTheSmallestPairThatPasses) {
  Closeness closeness(kHalf);
  closeness.add(0x1p-20, 0);
  for (const double expected : {0.25, 1.0, 64.0, 4096.0})
    closeness.add(expected * (1 + 0x1p-8), expected);
  const Tolerance smallest = closeness.smallest();
  EXPECT_NEAR(smallest.rtol, 0x1p-8, 1e-4);
  EXPECT_NEAR(smallest.atol, 0x1p-20, 1e-7);
  EXPECT_TRUE(closeness.passes(smallest));
  EXPECT_FALSE(closeness.passes({0.95 * smallest.rtol, smallest.atol}));
  EXPECT_FALSE(closeness.passes({smallest.rtol, 0.9 * smallest.atol}));
  EXPECT_FALSE(closeness.passes(default_tolerance(kHalf)));
}

TEST(Errors, CountsApartWhatHasNoErrorInUlp) {
  const auto outcome = [](const std::vector<double>& reals, const std::vector<double>& bounds) {
    return Outcome{.results = {TensorResult{
                       .dtype = kHalf, .sizes = {6}, .elements = Elements{{}, reals, bounds}}}};
  };
  const double nan = std::nan("");
  Errors errors(kHalf);
  const auto worst =
      errors.add(outcome({1, 0x1p-23, nan, HUGE_VAL, HUGE_VAL, 7}, {}),
                 outcome({1 + 0x1p-12, 0, nan, 3, 7e4, 5}, {0, 0, 0, 0, 0, HUGE_VAL}));
  EXPECT_EQ(errors.measured(), 2);
  EXPECT_EQ(errors.quantile(0), 0.25);
  EXPECT_EQ(worst->ulp, 2);
  EXPECT_EQ(errors.unmeasured().non_finite, 2);
  EXPECT_EQ(errors.unmeasured().never_close, 1);
  EXPECT_EQ(errors.unmeasured().overflowing, 1);
  EXPECT_EQ(errors.unmeasured().unbounded, 1);
}

TEST(Growth, FindsTheReducedSizeAndNoOther) {
  const auto oracle = make_oracle();
  const auto reduced = [&](std::string_view op, const NamedArguments& arguments) {
    const auto found = find_reduction(call_of(op, arguments), [&](const Call& call) {
      return oracle->run({.call = call, .wants_values = true});
    });
    return found ? found->at_length(100)["self"].as<TensorSpec>().sizes : Dims{};
  };
  const TensorSpec self = floats({2, 3, 4});
  EXPECT_EQ(reduced("aten::mean.dim", {{"self", self}, {"dim", Dims{1}}}), Dims({2, 100, 4}));
  EXPECT_EQ(reduced("aten::cumsum.default", {{"self", self}, {"dim", 2}}), Dims({2, 3, 100}));
  EXPECT_EQ(reduced("aten::mean.default", {{"self", self}}), Dims({100, 1, 1}));
  EXPECT_EQ(reduced("aten::exp.default", {{"self", self}}), Dims{});
}

TEST(Measure, ReportsAPlantedErrorAndItsInput) {
  const Measurement measurement = measured("aten::neg.default", err_at_weak_spot, 5);
  EXPECT_TRUE(measurement.swept);
  EXPECT_EQ(measurement.errors.quantile(1), 3);
  EXPECT_EQ(measurement.errors.quantile(0.5), 0);
  EXPECT_EQ(measurement.worst->call["self"].as<TensorSpec>().elements(),
            TensorSpec::Values{kWeakSpot});
}

TEST(Measure, ShowsTheGrowthOfAHalfPrecisionAccumulator) {
  const Spoil accumulate_in_half = [](const Call& call, std::vector<double>& values) {
    const TensorSpec::Values terms = call["self"].as<TensorSpec>().elements();
    if (terms.empty()) return;
    double sum = 0;
    for (const Scalar& term : terms) sum = round_to(kHalf, sum + term.to_double());
    values = {round_to(kHalf, sum / static_cast<double>(terms.size()))};
  };
  const Measurement careless = measured("aten::mean.default", accumulate_in_half, 40);
  EXPECT_GT(careless.by_length.at(4096).quantile(0.9), 8 * careless.by_length.at(4).quantile(0.9));
  EXPECT_LE(measured("aten::mean.default", {}, 40).by_length.at(4096).quantile(1), 0.501);
}

}  // namespace
}  // namespace conform
