// Mistakes that have really been made, planted in our own kernels. Each must be found from general
// draws on every seed, and shrunk to its smallest case.

#include <gtest/gtest.h>

#include <cmath>

#include "harness/campaign/check.h"
#include "metaops/kernel_table.h"
#include "metaops/metaops.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/layout.h"
#include "oracle/oracle.h"
#include "reports/call_text.h"

namespace conform {
namespace {

using metaops::Context;
using metaops::TensorMeta;

constexpr std::uint64_t kSeeds = 20;
constexpr std::int64_t kCasesPerSeed = 100;

Workbench::Factory metaops_with(std::string_view op, const metaops::Kernel& kernel) {
  auto table = std::make_shared<metaops::KernelTable>(metaops::KernelTable::standard());
  table->set(op, kernel);
  return [table] { return make_metaops(*table); };
}

/// The findings of that kind on each seed. They must all have one cause.
std::vector<Call> smallest_cases(const std::string& op, const Workbench::Factory& faulty,
                                 Kind kind) {
  Workbench workbench;
  workbench.add("faulty", faulty);
  const Task task{Catalog::bundled().at(op), {"faulty", "oracle"}};
  std::vector<Call> calls;
  std::map<std::string, std::string> examples;
  for (std::uint64_t seed = 1; seed <= kSeeds; ++seed) {
    std::vector<Finding> findings =
        check({task}, {.seed = seed, .cases = kCasesPerSeed}, workbench)[0].findings;
    std::erase_if(findings, [&](const Finding& finding) { return finding.kind() != kind; });
    EXPECT_FALSE(findings.empty()) << "seed " << seed;
    for (const Finding& finding : findings) {
      calls.push_back(finding.evidence.call);
      examples[finding.cause()] = call_text(finding.evidence.call);
    }
  }
  EXPECT_EQ(examples.size(), 1) << testing::PrintToString(examples);
  return calls;
}

void expect_elements(const std::vector<Call>& calls, std::int64_t total) {
  for (const Call& call : calls) {
    std::int64_t elements = 0;
    for (const auto& slot : call.tensors()) elements += slot.spec->numel();
    EXPECT_EQ(elements, total) << call_text(call);
  }
}

TEST(Planted, AddReluWithoutBroadcasting) {
  const auto faulty = metaops_with(
      "_add_relu.Tensor", [](Context& context, const TensorMeta& self, const TensorMeta& other) {
        return allocate(context, self.sizes, metaops::result_type({self, other}), self.device);
      });
  // One element each, and `other` of the higher rank.
  expect_elements(smallest_cases("aten::_add_relu.Tensor", faulty, Kind::Size), 2);
}

TEST(Planted, RsubWithoutTypePromotion) {
  const auto faulty = metaops_with(
      "rsub.Tensor", [](Context& context, const TensorMeta& self, const TensorMeta& other) {
        return pointwise(context, {other, self}, self.dtype);
      });
  expect_elements(smallest_cases("aten::rsub.Tensor", faulty, Kind::DType), 2);
}

TEST(Planted, ToDeviceKeepingTheInputsDevice) {
  const auto faulty = metaops_with(
      "to.device", [](Context& context, const TensorMeta& self, Device /*device*/, DType dtype) {
        return allocate_like(context, self, metaops::MemoryFormat::Preserve, {dtype});
      });
  expect_elements(smallest_cases("aten::to.device", faulty, Kind::Device), 1);
}

TEST(Planted, GridSamplerBackwardWithAWrongGradientShape) {
  const auto faulty = metaops_with(
      "grid_sampler_2d_backward",
      [](Context& context, const TensorMeta& grad_output, const TensorMeta& input,
         const TensorMeta& /*grid*/, std::int64_t /*interpolation*/, std::int64_t /*padding*/,
         bool /*align_corners*/, const std::vector<bool>& mask) {
        const metaops::Output grad_input =
            mask.at(0) ? metaops::Output(allocate_as(context, input, input.sizes)) : None{};
        return metaops::Outputs{grad_input, allocate_as(context, input, grad_output.sizes)};
      });
  // One pixel, one sample, and that sample's two coordinates.
  expect_elements(smallest_cases("aten::grid_sampler_2d_backward.default", faulty, Kind::Size), 4);
}

TEST(Planted, ABroadcastThatFailsOnSymbolicSizes) {
  const auto faulty =
      metaops_with("add.Tensor", [](Context& context, const metaops::TensorOrNumber& self,
                                    const metaops::TensorOrNumber& other) {
        metaops::Sizes numbers;
        for (const metaops::Size size : broadcast_sizes(context, self.sizes, other.sizes))
          numbers.emplace_back(size.number());
        return allocate(context, numbers, metaops::result_type({self, other}),
                        pointwise_device(context, {self, other}));
      });
  // Sizes 0 and 1 are never symbols.
  expect_elements(smallest_cases("aten::add.Tensor", faulty, Kind::RejectsValid), 3);
}

/// A real kernel: the oracle's values, rounded, and for float16 then moved by four units.
class FourUlpOff final : public Implementation {
 public:
  std::string name() const override { return "faulty"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& schema) const override { return oracle_->covers(schema); }
  Outcome run(const Request& request) override {
    Outcome outcome = oracle_->run(request);
    for (Result& result : outcome.results) {
      auto& tensor = std::get<TensorResult>(result);
      if (!tensor.elements) continue;
      tensor.elements->bounds.clear();
      for (double& value : tensor.elements->reals) {
        value = round_to(tensor.dtype, value);
        if (tensor.dtype == DType::Float16 && std::isnormal(value))
          value += std::ldexp(4.0, std::ilogb(value) - 10);
      }
    }
    return outcome;
  }

 private:
  std::unique_ptr<Implementation> oracle_ = make_oracle();
  Capabilities capabilities_{.holds_data = true};
};

TEST(Planted, AFloat16RsubThatIsFourUlpOff) {
  const auto faulty = [] { return std::make_unique<FourUlpOff>(); };
  expect_elements(smallest_cases("aten::rsub.Tensor", faulty, Kind::Value), 2);
}

}  // namespace
}  // namespace conform
