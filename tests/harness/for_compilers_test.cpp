#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "harness/calls.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/features.h"
#include "harness/generate/generator.h"
#include "metaops/metaops.h"

namespace conform {
namespace {

constexpr int kCasesPerSignature = 6;
const DrawOptions kForCompilers{.values = true,
                                .extreme_values = true,
                                .cases_per_signature = kCasesPerSignature,
                                .for_compilers = true};

struct CompilerRun {
  std::vector<Call> cases;
  std::vector<Call> valid;    ///< one for each signature
  std::vector<Call> refused;  ///< likewise
  int asks = 0;
};

Call without_values(Call call) {
  for (const auto& slot : call.tensors()) slot.spec->data = TensorSpec::Seed{};
  return call;
}

CompilerRun run_for_compilers(std::string_view op, Generator::AskReference judge = nullptr) {
  const auto metaops = make_metaops();
  if (!judge) judge = [&](const Call& call) { return metaops->run({call}); };
  CompilerRun run;
  Generator generator(Catalog::bundled().at(op), Catalog::bundled(), kForCompilers,
                      [&](const Call& call) {
                        ++run.asks;
                        return judge(call);
                      });
  const auto choices = random_choices(1);
  for (int i = 0; i < 500; ++i) {
    const Call& call = run.cases.emplace_back(generator.next(*choices).call);
    if (i == 0 || without_values(call) != without_values(run.cases[i - 1]))
      (judge(call).returned() ? run.valid : run.refused).push_back(call);
  }
  return run;
}

const TensorSpec& self_of(const Call& call) { return call["self"].as<TensorSpec>(); }

template <typename Holds>
std::int64_t how_many(const std::vector<Call>& calls, const Holds& holds) {
  return std::ranges::count_if(calls, holds);
}

bool has_empty_input(const Call& call) {
  return std::ranges::any_of(call.tensors(), [](const auto& slot) {
    return !slot.parameter->is_out() && slot.spec->numel() == 0;
  });
}

bool fills_a_vector(const Call& call) { return innermost_length(call) >= 16; }

TEST(ForCompilers, CallsAreMostlyLongSmallValidAndCheaplyChosen) {
  for (const auto* op :
       {"aten::add.Tensor", "aten::add.out", "aten::argmin.default", "aten::addmm.default",
        "aten::convolution.default", "aten::avg_pool2d.default", "aten::cat.default",
        "aten::native_layer_norm.default", "aten::gather.default"}) {
    SCOPED_TRACE(op);
    const CompilerRun run = run_for_compilers(op);
    EXPECT_GE(how_many(run.cases, fills_a_vector), 250);
    EXPECT_GE(how_many(run.cases, [](const Call& c) { return largest_tensor(c) < 2000; }), 420);
    EXPECT_EQ(how_many(run.cases, [](const Call& c) { return largest_tensor(c) > kLargestDrawn; }),
              0);
    EXPECT_THAT(how_many(run.valid, has_empty_input),
                testing::AllOf(testing::Ge(1), testing::Le(20)));
    EXPECT_NEAR(std::ssize(run.refused), 23, 13);
    EXPECT_LE(run.asks, 550);
    const std::int64_t with_values = std::ssize(run.valid) - how_many(run.valid, has_empty_input);
    EXPECT_NEAR(with_values * kCasesPerSignature, 465, 30);
  }
}

TEST(ForCompilers, CallsWithoutAFamilyAreLongToo) {
  for (const auto* op :
       {"aten::ldexp.Tensor", "aten::_foreach_add_.List", "aten::_test_warn_in_autograd.default"}) {
    const CompilerRun run = run_for_compilers(op, [](const Call& /*call*/) { return Outcome{}; });
    EXPECT_GE(how_many(run.cases, fills_a_vector), 250) << op;
  }
}

TEST(ForCompilers, EveryDTypeMeetsAVectorTailAndIsAskedFor) {
  std::set<DType> with_tail;
  for (const Call& call : run_for_compilers("aten::clone.default").valid) {
    if (fills_a_vector(call) && innermost_length(call) % 16 != 0)
      with_tail.insert(self_of(call).dtype);
  }
  EXPECT_EQ(with_tail.size(), standard_dtypes().size());
  const CompilerRun sums = run_for_compilers("aten::sum.dim_IntList");
  for (const DType dtype : standard_dtypes()) {
    EXPECT_GE(how_many(sums.valid, [&](const Call& c) { return c["dtype"] == Value(dtype); }), 1)
        << name(dtype);
  }
}

TEST(ForCompilers, ReducedLengthsLieAroundEveryVectorWidth) {
  std::map<std::int64_t, int> counts;
  for (const Call& call : run_for_compilers("aten::max.dim").valid) {
    const auto dim = Axis{call["dim"].as<Scalar>().to_int()}.in(self_of(call).rank());
    for (const std::int64_t width : {8, 16, 32, 64})
      counts[width] += dim && std::abs(self_of(call).sizes[*dim] - width) <= 2;
  }
  for (const std::int64_t width : {8, 16, 32, 64}) EXPECT_GE(counts[width], 2) << width;
}

TEST(ForCompilers, OperandsAreSpecialNumbersAndZeroDimensional) {
  for (const auto* op : {"aten::mul.Tensor", "aten::mul.Scalar"}) {
    const CompilerRun run = run_for_compilers(op);
    for (const Scalar& number : std::vector<Scalar>{0, 1, -1, 0.0, 1.0, -1.0}) {
      EXPECT_GE(how_many(run.valid, [&](const Call& c) { return c["other"] == Value(number); }), 1)
          << op << " " << to_python(number);
    }
  }
  const auto has_odd_0d = [](const Call& c) {
    if (!c["other"].is<TensorSpec>()) return false;
    const auto& other = c["other"].as<TensorSpec>();
    return other.rank() == 0 && self_of(c).rank() > 0 && other.dtype != self_of(c).dtype;
  };
  EXPECT_GE(how_many(run_for_compilers("aten::add.Tensor").valid, has_odd_0d), 4);
}

TEST(ForCompilers, WindowsPassTheUnrollingLimitInEveryLayout) {
  std::vector<Call> wide = run_for_compilers("aten::max_pool2d_with_indices.default").valid;
  std::erase_if(wide,
                [](const Call& c) { return element_count(c["kernel_size"].to_dims()) <= 25; });
  EXPECT_GE(how_many(wide, [](const Call& c) { return c["ceil_mode"] == Value(true); }), 3);
  EXPECT_GE(how_many(wide, [](const Call& c) { return self_of(c).strides.end()[-2] == 1; }), 1);
  EXPECT_GE(how_many(wide, [](const Call& c) { return self_of(c).strides.end()[-3] == 1; }), 1);
  const auto has_wide_bins = [](const Call& c) {
    const Dims& sizes = self_of(c).sizes;
    return sizes.back() * sizes.end()[-2] > 25 * element_count(c["output_size"].to_dims());
  };
  EXPECT_GE(how_many(run_for_compilers("aten::_adaptive_avg_pool2d.default").valid, has_wide_bins),
            15);
}

TEST(ForCompilers, ScalesAreFractionalAndRanksTooLow) {
  const auto has_fraction = [](const Call& c) {
    if (!c["scale_factors"].is<Value::List>()) return false;
    return std::fmod(c["scale_factors"].as<Value::List>()[0].as<Scalar>().to_double(), 1) != 0;
  };
  EXPECT_GE(how_many(run_for_compilers("aten::upsample_nearest2d.vec").valid, has_fraction), 10);
  const auto has_lower_rank = [](const Call& c) {
    return c.resolve(c["src"]).as<TensorSpec>().rank() < self_of(c).rank();
  };
  EXPECT_GE(how_many(run_for_compilers("aten::scatter_add.default").refused, has_lower_rank), 1);
}

TEST(ForCompilers, EveryValueSetIsCommon) {
  std::map<std::string, int> counts;
  for (const Call& call : run_for_compilers("aten::remainder.Tensor").cases) {
    const TensorSpec& self = self_of(call);
    if (!is_floating(self.dtype) || self.numel() < 16 || is_expanded(self)) continue;
    const TensorSpec::Values values = self.elements();
    const auto all = [&](const auto& holds) {
      return std::ranges::all_of(values, [&](const Scalar& x) { return holds(x.to_double()); });
    };
    const FloatFormat format = float_format(self.dtype);
    counts["overflow"] += all([&](double x) { return std::abs(x) > format.max / 16; });
    counts["underflow"] +=
        all([&](double x) { return x != 0 && std::ilogb(x) <= format.min_exponent + 2; });
    counts["root"] += all([&](double x) {
      return std::abs(x) > std::sqrt(format.max) && std::abs(x) < format.max / 1.5;
    });
    counts["positive"] += all([](double x) { return x > 0.01 && x < 100; });
    counts["negative"] += all([](double x) { return x < -0.01 && x > -100; });
    std::set<double> seen;
    counts["distinct"] += byte_size(self.dtype) == 2 &&
                          all([&](double x) { return !std::isnan(x) && seen.insert(x).second; });
    if (!call["other"].is<TensorSpec>() || call["other"].as<TensorSpec>().sizes != self.sizes)
      continue;
    const TensorSpec::Values others = call["other"].as<TensorSpec>().elements();
    const auto all_quotients = [&](const auto& holds) {
      auto other = others.begin();
      return all([&](double x) { return holds(std::abs(x / (other++)->to_double())); });
    };
    const bool cancels = all_quotients([](double q) { return std::abs(q - 1) < 0.02; });
    counts["cancelling"] += cancels;
    counts["multiples"] +=
        !cancels && all_quotients([](double q) { return std::abs(q / std::round(q) - 1) < 0.02; });
  }
  EXPECT_EQ(counts.size(), 8);
  for (const auto& [set, count] : counts) EXPECT_GE(count, 3) << set;
}

TEST(ForCompilers, DistinctValuesFillANarrowDType) {
  const auto choices = random_choices(1);
  for (const DType dtype : {DType::Int8, DType::UInt8, DType::BFloat16, DType::Int64}) {
    Draw draw(*choices, kForCompilers);
    const Call call =
        call_of("aten::neg.default", {{"self", TensorSpec::contiguous(dtype, {256})}});
    std::set<double> seen;
    for (const Scalar& value : self_of(with_value_set(draw, ValueSet::Distinct, call)).elements())
      seen.insert(value.to_double());
    EXPECT_EQ(seen.size(), 256) << name(dtype);
  }
}

}  // namespace
}  // namespace conform
