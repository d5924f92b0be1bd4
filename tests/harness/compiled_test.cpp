#include <gmock/gmock.h>

#include "harness/calls.h"
#include "harness/compare/ties.h"
#include "harness/run/examiner.h"

namespace conform {
namespace {

/// Returns its first argument's like, on the device that it was given or on its own.
class Echo final : public Implementation {
 public:
  Echo(Devices devices, std::optional<Device> home)
      : capabilities_{.devices = devices}, home_(home) {}

  std::string name() const override { return "echo"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& /*schema*/) const override { return true; }
  Outcome run(const Request& request) override {
    const auto& self = request.call["self"].as<TensorSpec>();
    return {.results = {TensorResult{self.dtype, self.sizes, self.strides, 0,
                                     home_.value_or(self.device)}}};
  }

 private:
  Capabilities capabilities_;
  std::optional<Device> home_;
};

TEST(Cuda, AsAReferenceHasItsSubjectOnTheSameDevice) {
  const Call call = call_of("aten::relu.default", {{"self", floats({2})}});
  Echo cuda(Devices::Cuda, Device::cuda(0));
  for (const Devices devices : {Devices::Labels, Devices::Real}) {
    Echo follows(devices, std::nullopt);
    Echo stays(devices, Device{});
    EXPECT_EQ(Examiner(follows, cuda).examine(call).ending(), Ending::Agreed);
    EXPECT_EQ(Examiner(stays, cuda).examine(call).evidence.at(0).mismatch.kind, Kind::Device);
  }
  Echo cpu(Devices::CpuOnly, Device{});
  EXPECT_EQ(Examiner(cpu, cuda).examine(call).ending(), Ending::Agreed);
}

TEST(Ties, ExcuseAnIndexOfAnEqualElementAndNoOther) {
  TensorSpec input = floats({3, 2});
  input.data = TensorSpec::Values{5.0, 1.0, 5.0, 7.0, 0.0, 7.0};
  const Call call = call_of("aten::argmax.default", {{"self", input}, {"dim", 0}});
  const auto giving = [](const Dims& indices) {
    return Outcome{.results = {TensorResult{
                       .dtype = DType::Int64, .sizes = {2}, .elements = Elements{indices}}}};
  };
  const auto untied = [&](const Dims& indices) {
    const Outcome outcome = with_ties_as_in(giving({0, 1}), call, giving(indices));
    return std::get<TensorResult>(outcome.results[0]).elements->integers;
  };
  EXPECT_EQ(untied({1, 2}), (Dims{0, 1}));
  EXPECT_EQ(untied({2, 0}), (Dims{2, 0}));
  EXPECT_EQ(untied({-1, 3}), (Dims{-1, 3}));
}

}  // namespace
}  // namespace conform
