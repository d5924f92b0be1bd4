// The rules that operators share. Expected values are those of eager PyTorch.

#include "metaops/calls.h"

namespace conform::metaops {
namespace {

using enum DType;

DType sum_dtype(const Value& self, const Value& other) {
  return result("add.Tensor", {self, other}).dtype;
}

TEST(Promotion, RanksTensorsAboveZeroDimAboveNumbers) {
  EXPECT_EQ(sum_dtype(tensor({2}, UInt8), tensor({2}, Int8)), Int16);
  EXPECT_EQ(sum_dtype(tensor({2}, Float16), tensor({2}, BFloat16)), Float32);
  EXPECT_EQ(sum_dtype(tensor({2}, Float64), tensor({2}, Complex64)), Complex128);
  EXPECT_EQ(sum_dtype(tensor({2}, Float16), tensor({}, Float64)), Float16);
  EXPECT_EQ(sum_dtype(tensor({2}, Int64), tensor({}, Float16)), Float16);
  EXPECT_EQ(sum_dtype(tensor({2}, Float32), tensor({}, Complex128)), Complex64);
  EXPECT_EQ(sum_dtype(tensor({}, Int8), 2), Int8);
  EXPECT_EQ(sum_dtype(tensor({2}, Bool), 2), Int64);
  EXPECT_EQ(sum_dtype(tensor({2}, Int32), 2.5), Float32);
}

TEST(Scalars, MustFitTheResult) {
  const TensorSpec bytes = tensor({2}, Int8);
  EXPECT_EQ(status("add.Tensor", {bytes, bytes, 127}), Status::Returned);
  EXPECT_EQ(status("add.Tensor", {bytes, bytes, 128}), Status::Rejected);
  EXPECT_EQ(status("sub.Tensor", {bytes, bytes, 128}), Status::Returned);
  EXPECT_EQ(status("rsub.Tensor", {bytes, bytes, 1.0}), Status::Rejected);
  EXPECT_EQ(status("add.Tensor", {bytes, bytes, true}), Status::Rejected);
  EXPECT_EQ(status("full.default", {Dims{2}, 70000, Float16}), Status::Rejected);
  EXPECT_EQ(status("full.default", {Dims{1}, 70000, Float16}), Status::Returned);
  EXPECT_EQ(status("full.default", {Dims{2}, -255, UInt8}), Status::Returned);
}

TEST(Broadcast, StretchesSizeOne) {
  EXPECT_EQ(result("_add_relu.Tensor", {tensor({3, 1}), tensor({2, 1, 4})}).sizes, (Dims{2, 3, 4}));
  EXPECT_EQ(result("add.Tensor", {tensor({1}), tensor({0})}).sizes, Dims{0});
  EXPECT_EQ(status("add.Tensor", {tensor({2}), tensor({3})}), Status::Rejected);
}

TEST(Strides, FollowTheFirstOperandThatHasAnOrder) {
  const TensorSpec transposed = strided({2, 3}, {1, 2});
  EXPECT_EQ(result("sub.Tensor", {transposed, tensor({2, 3})}).strides, (Dims{1, 2}));
  EXPECT_EQ(result("rsub.Tensor", {transposed, tensor({2, 3})}).strides, (Dims{3, 1}));
  EXPECT_EQ(result("add.Tensor", {strided({2, 3}, {0, 1}), transposed}).strides, (Dims{1, 2}));
  EXPECT_EQ(result("round.default", {strided({2, 3}, {2, 8})}).strides, (Dims{1, 2}));
}

TEST(Strides, OfAConvertedOperandAreDense) {
  const TensorSpec expanded = strided({2, 3}, {0, 1}, Int32);
  EXPECT_EQ(result("add.Tensor", {expanded, strided({2, 3}, {1, 2})}).strides, (Dims{3, 1}));
}

TEST(MemoryFormats, NeedTheirRank) {
  const auto like = [](const Dims& sizes) {
    return run("empty_like.default", {tensor(sizes), {}, {}, {}, {}, "channels_last"});
  };
  EXPECT_EQ(result_of(like({2, 3, 4, 5})).strides, (Dims{60, 1, 15, 3}));
  EXPECT_EQ(like({2, 3, 4}).status, Status::Rejected);
}

TEST(Devices, ZeroDimCpuTensorsYieldUnlessWritten) {
  const Device cuda = Device::cuda(0);
  EXPECT_EQ(result("add.Tensor", {tensor({}), on(cuda, tensor({2}))}).device, cuda);
  EXPECT_EQ(status("add.Tensor", {tensor({1}), on(cuda, tensor({2}))}), Status::Rejected);
  EXPECT_EQ(status("add.Tensor", {on(Device::meta(), tensor({})), on(cuda, tensor({}))}),
            Status::Rejected);
  EXPECT_EQ(status("add_.Tensor", {tensor({}), on(cuda, tensor({}))}), Status::Rejected);
  EXPECT_EQ(result("to.device", {tensor({2}), cuda, Float32}).device, cuda);
  EXPECT_EQ(result("new_zeros.default", {on(cuda, tensor({2})), Dims{3}}).device, cuda);
}

TEST(InPlace, CannotGrowNarrowOrOverlap) {
  EXPECT_EQ(result("add_.Tensor", {tensor({2, 3}), tensor({3}, Float64)}).shares, "self");
  EXPECT_EQ(status("add_.Tensor", {tensor({3}), tensor({2, 3})}), Status::Rejected);
  EXPECT_EQ(status("add_.Tensor", {tensor({3}, Int64), tensor({3})}), Status::Rejected);
  EXPECT_EQ(status("add_.Tensor", {strided({3}, {0}), tensor({3})}), Status::Rejected);
}

TEST(Out, KeepsItsStridesUnlessResized) {
  const TensorSpec transposed = strided({2, 3}, {1, 2});
  EXPECT_EQ(result("add.out", {transposed, transposed, 1, tensor({2, 3})}).strides, (Dims{3, 1}));
  EXPECT_EQ(result("add.out", {transposed, transposed, 1, tensor({0})}).strides, (Dims{1, 2}));
  EXPECT_EQ(result("add.Scalar_out", {transposed, 1, 1, tensor({0})}).strides, (Dims{3, 1}));
  EXPECT_EQ(result("add.out", {transposed, transposed, 1, SameAs{"other"}}).shares, "other");
  EXPECT_EQ(status("add.out", {tensor({2}), tensor({1}), 1, SameAs{"other"}}), Status::Rejected);
}

TEST(Out, GivenTwiceEndsUpWithTheLastResult) {
  const Outcome outcome = run("grid_sampler_2d_backward.out",
                              {tensor({1, 1, 1, 3}), tensor({1, 1, 4, 4}), tensor({1, 1, 3, 2}), 0,
                               0, false, Value::List{true, true}, tensor({0}), SameAs{"out0"}});
  EXPECT_EQ(result_of(outcome, 0).sizes, (Dims{1, 1, 3, 2}));
}

TEST(Out, IsCastOnlyByElementwiseKernels) {
  EXPECT_EQ(result("add.out", {tensor({2}), tensor({2}), 1, tensor({2}, Float16)}).dtype, Float16);
  EXPECT_EQ(status("add.Scalar_out", {tensor({2}), 1, 1, tensor({2}, Float16)}), Status::Rejected);
  EXPECT_EQ(status("round.out", {tensor({2}), tensor({2}, Float64)}), Status::Rejected);
}

TEST(Sizes, MayExceedMemoryButNotInt64) {
  constexpr std::int64_t kLarge = std::int64_t{1} << 20;
  EXPECT_EQ(result("add.Tensor", {tensor({kLarge, 1, 1}), tensor({kLarge, kLarge})}).strides,
            (Dims{kLarge * kLarge, kLarge, 1}));
  EXPECT_EQ(status("zeros.default", {Dims{kLarge, kLarge, kLarge, kLarge}}), Status::Rejected);
  EXPECT_EQ(status("zeros.default", {Dims{kLarge, kLarge, kLarge, 4}}), Status::Rejected);
}

TEST(Calls, OutsideTheModelAreDeclined) {
  EXPECT_EQ(status("zeros.default", {Dims{2}, {}, "sparse_coo"}), Status::Declined);
  EXPECT_EQ(status("zeros.default", {Dims{2}, {}, {}, {}, true}), Status::Declined);
  EXPECT_EQ(status("round.default", {tensor({2}, UInt16)}), Status::Declined);
  EXPECT_EQ(status("round.default", {None{}}), Status::Declined);
  EXPECT_EQ(status("round.default", {2.5}), Status::Declined);
}

}  // namespace
}  // namespace conform::metaops
