// The error bounds are tight: in every family, general draws find a numeric mistake in a real
// kernel, and find nothing in the same kernel without it.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "harness/campaign/check.h"
#include "harness/edit/tensor_edits.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

constexpr std::int64_t kCases = 100;
/// For a mistake that few cases show: a comparison needs a tie, and four terms lose little.
constexpr std::int64_t kManyCases = 600;

/// Changes the values that the oracle gives for a call. Unless `is_faulty`, they stay right.
using Rework = std::function<void(const Call&, Outcome&, bool is_faulty)>;

Outcome exact(const Call& call) {
  static const std::unique_ptr<Implementation> kOracle = make_oracle();
  return kOracle->run({call, {}, true});
}

TensorResult& tensor_at(Outcome& outcome, std::size_t index = 0) {
  return std::get<TensorResult>(outcome.results.at(index));
}

/// Holds data and gives no bounds, as PyTorch does.
class RealKernel final : public Implementation {
 public:
  RealKernel(Rework rework, bool is_faulty) : rework_(std::move(rework)), is_faulty_(is_faulty) {}

  std::string name() const override { return "real"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& /*schema*/) const override { return true; }
  Outcome run(const Request& request) override {
    Outcome outcome = exact(request.call);
    if (!outcome.returned() || !tensor_at(outcome).elements) return outcome;
    rework_(request.call, outcome, is_faulty_);
    for (Result& result : outcome.results) {
      auto& tensor = std::get<TensorResult>(result);
      if (!tensor.elements) continue;
      tensor.elements->bounds.clear();
      for (double& value : tensor.elements->reals) value = round_to(tensor.dtype, value);
    }
    return outcome;
  }

 private:
  Rework rework_;
  bool is_faulty_;
  Capabilities capabilities_{.holds_data = true, .devices = Devices::CpuOnly};
};

/// Leaves alone what is zero, subnormal or near overflow, where any mistake would show.
double moved_by_ulps(double value, DType dtype, int ulps) {
  const FloatFormat format = float_format(dtype);
  value = round_to(dtype, value);
  if (!(std::abs(value) < format.max / 2) || std::ilogb(value) < format.min_exponent) return value;
  return value + std::ldexp(ulps, std::ilogb(value) + 1 - format.precision);
}

/// The call with each element of a float tensor replaced, by its value and its row-major place.
Call with_elements(Call call, std::string_view operand,
                   const std::function<double(double, std::int64_t)>& replace) {
  if (!call[operand].is<TensorSpec>()) return call;
  auto& tensor = call[operand].as<TensorSpec>();
  if (!is_floating(tensor.dtype) || is_expanded(tensor)) return call;
  TensorSpec::Values values = tensor.elements();
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = replace(values[i].to_double(), i);
  tensor.data = std::move(values);
  return call;
}

void four_ulp_off(const Call& /*call*/, Outcome& outcome, bool is_faulty) {
  TensorResult& result = tensor_at(outcome);
  for (double& value : result.elements->reals) {
    value = moved_by_ulps(value, result.dtype, is_faulty ? 4 : 0);
  }
}

/// For results that are no floats.
void self_four_ulp_off(const Call& call, Outcome& outcome, bool is_faulty) {
  outcome = exact(with_elements(call, "self", [&](double value, std::int64_t /*place*/) {
    return moved_by_ulps(value, call["self"].as<TensorSpec>().dtype, is_faulty ? 4 : 0);
  }));
}

/// A loop over whole vectors of 8 forgets the one element that is left over.
Rework dropped_term(const std::string& operand) {
  return [operand](const Call& call, Outcome& outcome, bool is_faulty) {
    outcome = exact(with_elements(call, operand, [&](double value, std::int64_t place) {
      const std::int64_t count = call[operand].as<TensorSpec>().numel();
      const bool is_left_over = count > 8 && count % 8 != 0 && place == count - 1;
      return is_faulty && is_left_over ? 0 : value;
    }));
  };
}

DType accumulator(bool is_faulty) { return is_faulty ? DType::Float16 : DType::Float32; }

/// For a result that is affine in the operand: adds up what each element contributes.
Rework half_accumulator(const std::string& operand, std::size_t result = 0) {
  return [=](const Call& call, Outcome& outcome, bool is_faulty) {
    constexpr std::int64_t kMostTerms = 24;  // each costs a run of the oracle
    if (!call[operand].is<TensorSpec>()) return;
    const std::int64_t count = call[operand].as<TensorSpec>().numel();
    if (count > kMostTerms) return;
    const auto with_only = [&](std::int64_t kept) {
      Outcome part = exact(with_elements(call, operand, [&](double value, std::int64_t place) {
        return place == kept ? value : 0;
      }));
      return tensor_at(part, result).elements->reals;
    };
    const std::vector<double> constant = with_only(-1);
    std::vector<double> wide = constant;
    std::vector<double> narrow = constant;
    for (std::int64_t kept = 0; kept < count; ++kept) {
      const std::vector<double> part = with_only(kept);
      for (std::size_t i = 0; i < part.size(); ++i) {
        wide[i] += part[i] - constant[i];
        narrow[i] = round_to(accumulator(is_faulty), narrow[i] + (part[i] - constant[i]));
      }
    }
    std::vector<double>& values = tensor_at(outcome, result).elements->reals;
    for (std::size_t i = 0; i < values.size(); ++i) {
      // Not so in a maximum, or with a tensor that is passed twice. Overflow would be too easy.
      const bool is_affine = std::abs(wide[i] - values[i]) < 1e-12 * std::abs(values[i]);
      if (is_affine && std::isfinite(narrow[i])) values[i] = narrow[i];
    }
  };
}

/// A kernel of its own for the last dimension.
void softmax_with_half_accumulator(const Call& call, Outcome& outcome, bool is_faulty) {
  const auto& self = call["self"].as<TensorSpec>();
  const std::int64_t dim = call["dim"].as<Scalar>().to_int();
  if (self.rank() == 0 || (dim != -1 && dim != self.rank() - 1)) return;
  std::vector<double>& values = tensor_at(outcome).elements->reals;
  std::ranges::transform(self.elements(), values.begin(), &Scalar::to_double);
  for (std::size_t start = 0; start < values.size(); start += self.sizes.back()) {
    const std::span<double> row = std::span(values).subspan(start, self.sizes.back());
    const double top = std::ranges::max(row);
    double total = 0;
    for (double& value : row) {
      value = std::exp(value - top);
      total = round_to(accumulator(is_faulty), total + value);
    }
    for (double& value : row) value /= total;
  }
}

std::vector<Finding> findings_of(const std::string& op, const Rework& rework, DType dtype,
                                 bool is_faulty, std::int64_t cases = kCases) {
  Workbench workbench;
  workbench.add("real", [&] { return std::make_unique<RealKernel>(rework, is_faulty); });
  const Task task{Catalog::bundled().at("aten::" + op), {"real", "oracle"}};
  const TaskResult result = check({task}, {.cases = cases, .dtypes = {dtype}}, workbench)[0];
  EXPECT_GT(result.summary.compared, cases / 4) << op;
  return result.findings;
}

void expect_found(std::initializer_list<std::string> ops, const Rework& rework,
                  DType dtype = DType::Float16, std::int64_t cases = kCases) {
  for (const std::string& op : ops) {
    const std::vector<Finding> findings = findings_of(op, rework, dtype, true, cases);
    EXPECT_FALSE(findings.empty()) << op << " hides its mistake";
    for (const Finding& finding : findings) EXPECT_EQ(finding.kind(), Kind::Value) << op;
    for (const Finding& finding : findings_of(op, rework, dtype, false)) {
      ADD_FAILURE() << op << " is accused: " << finding.evidence.mismatch.message;
    }
  }
}

TEST(NumericMistakes, FourUlpOffInPointwiseOperators) {
  expect_found({"sin.default"}, four_ulp_off);
  expect_found({"exp.default"}, four_ulp_off, DType::Float32);
  expect_found({"add.Tensor", "div.Tensor", "where.self"}, four_ulp_off);
  expect_found({"eq.Scalar", "lt.Tensor"}, self_four_ulp_off, DType::Float16, kManyCases);
}

TEST(NumericMistakes, FourUlpOffInOperatorsThatMoveElements) {
  expect_found({"permute.default", "cat.default", "gather.default", "scatter_add.default",
                "constant_pad_nd.default", "reflection_pad2d.default", "embedding.default",
                "sort.default", "max_pool2d_with_indices.default"},
               four_ulp_off);
}

TEST(NumericMistakes, FourUlpOffInOperatorsThatSum) {
  expect_found({"var.correction", "addmm.default", "convolution.default", "avg_pool2d.default",
                "upsample_bilinear2d.vec", "grid_sampler_2d.default", "native_layer_norm.default",
                "native_group_norm.default", "_log_softmax.default"},
               four_ulp_off);
  expect_found({"_fft_r2c.default"}, four_ulp_off, DType::Float32);
}

TEST(NumericMistakes, ADroppedTerm) {
  expect_found({"sum.dim_IntList", "mm.default", "avg_pool2d.default", "_softmax.default"},
               dropped_term("self"));
  expect_found({"convolution.default", "upsample_bilinear2d.vec", "grid_sampler_2d.default",
                "native_layer_norm.default"},
               dropped_term("input"));
  expect_found({"scatter_add.default"}, dropped_term("src"));
  expect_found({"embedding_dense_backward.default"}, dropped_term("grad_output"));
  expect_found({"_fft_r2c.default"}, dropped_term("self"), DType::Float32);
}

TEST(NumericMistakes, AFloat16Accumulator) {
  expect_found({"sum.dim_IntList", "cumsum.default", "mm.default", "avg_pool2d.default"},
               half_accumulator("self"));
  expect_found({"convolution.default"}, half_accumulator("input"));
  expect_found({"upsample_bilinear2d.vec"}, half_accumulator("input"), DType::Float16, kManyCases);
  expect_found({"native_layer_norm.default"}, half_accumulator("input", 1));
  expect_found({"_embedding_bag.default"}, half_accumulator("weight"));
  expect_found({"_softmax.default"}, softmax_with_half_accumulator);
  expect_found({"_fft_r2c.default"}, half_accumulator("self"), DType::Float32);
}

}  // namespace
}  // namespace conform
