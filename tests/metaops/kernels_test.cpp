// Each family's own rules. Expected values are those of eager PyTorch.

#include "metaops/calls.h"

namespace conform::metaops {
namespace {

using enum DType;
using List = Value::List;

const TensorSpec kChannelsLast = strided({2, 4, 6, 6}, {144, 1, 24, 4});

TEST(Table, CoversCoreATen) {
  const auto metaops = make_metaops();
  for (const std::string& name : Catalog::bundled().names_tagged("core")) {
    EXPECT_TRUE(metaops->covers(*Catalog::bundled().at(name))) << name;
  }
  EXPECT_EQ(status("lgamma.default", {tensor({2})}), Status::Missing);
}

TEST(Elementwise, ResultDTypes) {
  EXPECT_EQ(status("full_like.default", {tensor({2}, Int64), 0x1p63}), Status::Rejected);
  EXPECT_EQ(status("full_like.default", {tensor({2}, Int64), -0x1p63}), Status::Returned);
  EXPECT_EQ(
      status("addmm.default", {tensor({1}, Int8), tensor({1, 0}, Int8), tensor({0, 1}, Int8), 0.5}),
      Status::Rejected);
  EXPECT_EQ(status("arange.start_step", {0, 1, 1e300, Float16}), Status::Rejected);
  EXPECT_EQ(status("arange.start_step", {0, 1, 1e300, Float32}), Status::Returned);
  EXPECT_EQ(result("sin.default", {tensor({2}, Int8)}).dtype, Float32);
  EXPECT_EQ(result("abs.default", {tensor({2}, Complex128)}).dtype, Float64);
  EXPECT_EQ(result("lt.Scalar", {tensor({2}), 1}).dtype, Bool);
  EXPECT_EQ(result("div.Tensor", {tensor({2}, Int32), 2}).dtype, Float32);
  EXPECT_EQ(result("div.Tensor_mode", {tensor({2}, Int32), 2, "floor"}).dtype, Int32);
  EXPECT_EQ(result("clamp.default", {tensor({2}, Int32), 0.5}).dtype, Float32);
  EXPECT_EQ(status("round.decimals", {tensor({2}, Int32), 1}), Status::Unimplemented);
}

TEST(Elementwise, IntegersCannotBeDividedByANumberThatIsZeroInTheirDType) {
  EXPECT_EQ(status("fmod.Scalar", {tensor({2}, UInt8), 256}), Status::Rejected);
  EXPECT_EQ(status("fmod.Scalar", {tensor({2}, Int16), 256}), Status::Returned);
  EXPECT_EQ(status("remainder.Scalar", {tensor({0}, Int16), 0}), Status::Returned);
  EXPECT_EQ(status("div.Scalar_mode", {tensor({2}), 0, "trunc"}), Status::Returned);
}

TEST(Copies, ToReturnsSelfWhenNothingChanges) {
  EXPECT_EQ(result("to.dtype", {tensor({2}), Float32}).shares, "self");
  EXPECT_EQ(result("to.dtype", {tensor({2}), Float32, false, true}).shares, "");
  EXPECT_EQ(result("to.dtype", {kChannelsLast, Float16}).strides, kChannelsLast.strides);
  EXPECT_EQ(result("to.prim_Device", {tensor({2}), Device::cuda(1), 5}).dtype, Float16);
  EXPECT_EQ(status("to.prim_Device", {on(Device::meta(), tensor({2})), Device{}}),
            Status::Rejected);
}

TEST(Constructors, InferDTypesAndLengths) {
  EXPECT_EQ(result("full.default", {Dims{2}, true}).dtype, Bool);
  EXPECT_EQ(result("arange.start_step", {1, 10, 4}).sizes, Dims{3});
  EXPECT_EQ(result("arange.start_step", {1, 0, -0.3}).sizes, Dims{4});
  EXPECT_EQ(status("arange.start_step", {1, 0, 1}), Status::Rejected);
}

TEST(Views, ShareStorageAtTheRightOffset) {
  const TensorResult slice = result("slice.Tensor", {tensor({4, 10}), 1, -7, 100, 3});
  EXPECT_EQ(slice.sizes, (Dims{4, 3}));
  EXPECT_EQ(slice.strides, (Dims{10, 3}));
  EXPECT_EQ(slice.offset, 3);
  EXPECT_EQ(slice.shares, "self");
  EXPECT_EQ(result("select.int", {tensor({4, 10}), 0, -1}).offset, 30);
  EXPECT_EQ(result("diagonal.default", {tensor({4, 10}), -1}).sizes, Dims{3});
  EXPECT_EQ(result("expand.default", {tensor({3, 1}), Dims{2, -1, 4}}).strides, (Dims{0, 1, 0}));
}

TEST(Views, NeedStridesAndStorageThatAllowThem) {
  EXPECT_EQ(result("view.default", {kChannelsLast, Dims{2, 4, -1}}).strides, (Dims{144, 1, 4}));
  EXPECT_EQ(status("view.default", {kChannelsLast, Dims{2, -1}}), Status::Rejected);
  EXPECT_EQ(status("as_strided.default", {tensor({5}), Dims{3}, Dims{2}}), Status::Returned);
  EXPECT_EQ(status("as_strided.default", {tensor({5}), Dims{3}, Dims{2}, 1}), Status::Rejected);
}

TEST(Reductions, DropOrKeepDimensions) {
  const TensorSpec bytes = tensor({2, 3, 4}, UInt8);
  EXPECT_EQ(result("sum.dim_IntList", {bytes, Dims{0, -1}, true}).sizes, (Dims{1, 3, 1}));
  EXPECT_EQ(result("sum.dim_IntList", {bytes, Dims{}}).sizes, Dims{});
  EXPECT_EQ(result("sum.dim_IntList", {bytes, Dims{}}).dtype, Int64);
  EXPECT_EQ(result("any.dims", {bytes, Dims{}}).sizes, bytes.sizes);
  EXPECT_EQ(status("sum.dim_IntList", {bytes, Dims{2, -1}}), Status::Rejected);
  EXPECT_EQ(status("amax.default", {tensor({2, 0}), Dims{1}}), Status::Rejected);
}

TEST(Indexing, SeparatedIndicesLead) {
  const TensorSpec self = tensor({2, 3, 4, 5});
  const TensorSpec index = tensor({7}, Int64);
  EXPECT_EQ(result("index.Tensor", {self, List{None{}, index, index}}).sizes, (Dims{2, 7, 5}));
  EXPECT_EQ(result("index.Tensor", {self, List{None{}, index, None{}, index}}).sizes,
            (Dims{7, 2, 4}));
}

TEST(Indexing, DataLeavesSizesAndNumbersOpen) {
  const TensorResult picked =
      result("index.Tensor", {tensor({2, 3, 4}), List{tensor({2, 3}, Bool)}});
  ASSERT_EQ(picked.open_sizes.size(), 1);
  EXPECT_EQ(picked.open_sizes[0].dim, 0);
  EXPECT_EQ(picked.open_sizes[0].max, 6);
  EXPECT_EQ(result("nonzero.default", {tensor({2, 5})}).open_sizes.at(0).max, 10);
  const Outcome item = run("_local_scalar_dense.default", {tensor({})});
  EXPECT_FALSE(std::get<NumberResult>(item.results.at(0)).value.has_value());
}

TEST(Cat, SkipsEmptyVectorsAndPromotes) {
  const TensorResult joined =
      result("cat.default", {List{tensor({2, 3}), tensor({0}, Float64), tensor({2, 4})}, -1});
  EXPECT_EQ(joined.sizes, (Dims{2, 7}));
  EXPECT_EQ(joined.dtype, Float64);
}

TEST(Windows, CountTheirPositions) {
  const auto convolve = [](const Dims& weight, bool transposed) {
    return result("convolution.default", {kChannelsLast, tensor(weight), None{}, Dims{2}, Dims{1},
                                          Dims{1}, transposed, Dims{0}, 2});
  };
  EXPECT_EQ(convolve({6, 2, 3, 3}, false).sizes, (Dims{2, 6, 3, 3}));
  EXPECT_EQ(convolve({6, 2, 3, 3}, false).strides, (Dims{54, 1, 18, 6}));
  EXPECT_EQ(convolve({4, 3, 3, 3}, true).sizes, (Dims{2, 6, 11, 11}));
  EXPECT_EQ(result("avg_pool2d.default", {tensor({1, 5, 6}), Dims{1, 3}, Dims{3, 2}, Dims{0}, true})
                .sizes,
            (Dims{1, 2, 3}));
  EXPECT_EQ(result("constant_pad_nd.default", {tensor({2, 5}), Dims{-1, 3}}).sizes, (Dims{2, 7}));
  EXPECT_EQ(status("reflection_pad1d.default", {tensor({2, 3}), Dims{3, 0}}), Status::Rejected);
}

TEST(Windows, AVolumeWithoutABatchKeepsItsChannelsLast) {
  const TensorSpec volume = strided({2, 3, 3, 3}, {1, 18, 6, 2});
  EXPECT_EQ(result("max_pool3d_with_indices.default", {volume, Dims{2}, Dims{1}}).strides,
            (Dims{1, 8, 4, 2}));
}

TEST(Sampling, GridSamplerGradientsHaveTheInputsSizes) {
  const auto backward = [](const Dims& gradient, bool wants_input) {
    return run("grid_sampler_2d_backward.default",
               {tensor(gradient), kChannelsLast, tensor({2, 3, 5, 2}), 0, 0, false,
                List{wants_input, false}});
  };
  EXPECT_EQ(result_of(backward({2, 4, 3, 5}, true), 0).strides, (Dims{144, 36, 6, 1}));
  EXPECT_EQ(result_of(backward({2, 4, 3, 5}, true), 1).sizes, (Dims{2, 3, 5, 2}));
  EXPECT_TRUE(std::holds_alternative<None>(backward({2, 4, 3, 5}, false).results.at(0)));
  EXPECT_EQ(backward({2, 4, 5, 3}, true).status, Status::Rejected);
}

TEST(Sampling, ScaleFactorsRoundDown) {
  EXPECT_EQ(result("upsample_nearest2d.vec", {kChannelsLast, None{}, List{1.3, 0.5}}).sizes,
            (Dims{2, 4, 7, 3}));
}

TEST(Norms, KeepStatisticsInTheParametersDType) {
  const Outcome outcome =
      run("_native_batch_norm_legit.default",
          {tensor({2, 3}, BFloat16), None{}, None{}, tensor({3}), tensor({3}), true, 0.1, 1e-5});
  EXPECT_EQ(result_of(outcome, 0).dtype, BFloat16);
  EXPECT_EQ(result_of(outcome, 1).dtype, Float32);
  ASSERT_EQ(outcome.arguments_after.size(), 2);
  EXPECT_EQ(outcome.arguments_after[1].name, "running_var");
}

TEST(Fft, TransformedDimensionsLieInnermost) {
  const TensorResult spectrum = result("_fft_r2c.default", {tensor({6, 3}), Dims{0}, 0, true});
  EXPECT_EQ(spectrum.sizes, (Dims{4, 3}));
  EXPECT_EQ(spectrum.strides, (Dims{1, 4}));
}

}  // namespace
}  // namespace conform::metaops
