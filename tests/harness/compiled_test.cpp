#include <gmock/gmock.h>

#include "harness/calls.h"
#include "harness/compare/ties.h"
#include "harness/run/examiner.h"

namespace conform {
namespace {

/// Returns its first argument's like, on the device that it was given or on its own.
class Echo final : public Implementation {
 public:
  Echo(Devices devices, std::optional<Device> home, bool has_storage = true)
      : capabilities_{.devices = devices, .has_storage = has_storage}, home_(home) {}

  std::string name() const override { return "echo"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& /*schema*/) const override { return true; }
  Outcome run(const Request& request) override {
    const auto& self = request.call["self"].as<TensorSpec>();
    return {.results = {TensorResult{dtype.value_or(self.dtype), self.sizes, self.strides, 0,
                                     home_.value_or(self.device)}}};
  }

  std::optional<DType> dtype;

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

TEST(Cuda, NoFindingIsShrunkToACallOnWhichTheDevicesDiffer) {
  Echo cuda(Devices::Cuda, Device::cuda(0));
  Echo stays(Devices::Labels, Device{});
  stays.dtype = DType::Int8;
  Examiner examiner(stays, cuda);
  const Call call = call_of("aten::relu.default", {{"self", floats({2})}});
  const Verdict verdict = examiner.examine(call);
  ASSERT_FALSE(verdict.evidence.empty());
  for (const Evidence& found : verdict.evidence) {
    EXPECT_TRUE(examiner.reproduce(found.call, found));
    EXPECT_FALSE(examiner.reproduce(call, found));
  }
}

TEST(Doubt, FallsOnAWrongValueOrAnyFaultOfARuntimeIfTheOracleRefusesTheCall) {
  const auto doubt_about = [](Kind kind, std::int64_t place, bool has_storage) {
    Echo side(Devices::CpuOnly, Device{}, has_storage);
    TensorSpec index = TensorSpec::contiguous(DType::Int64, {1});
    index.data = TensorSpec::Fill{place};
    const Call call = call_of("aten::index_select.default",
                              {{"self", floats({2})}, {"dim", 0}, {"index", index}});
    return Examiner(side, side).doubt_about({.call = call, .mismatch = {.kind = kind}});
  };
  const auto out_of_range = testing::HasSubstr("an index is out of range");
  EXPECT_EQ(doubt_about(Kind::Value, 1, true), "");
  EXPECT_THAT(doubt_about(Kind::Value, 2, true), out_of_range);
  EXPECT_EQ(doubt_about(Kind::DType, 2, true), "");
  EXPECT_THAT(doubt_about(Kind::DType, 2, false), out_of_range);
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
