// A runtime of two float32 kernels, with one mistake planted for conform to find.

#include <conform/conform.h>

#include <vector>

namespace tinyrt {

using Buffer = std::vector<float>;

Buffer relu(Buffer x) {
  for (float& value : x) value = value < 0 ? 0 : value;
  return x;
}

Buffer add(Buffer x, const Buffer& y, float alpha) {
  const std::size_t in_blocks = x.size() / 4 * 4;
  for (std::size_t i = 0; i < in_blocks; ++i) x[i] += alpha * y[i];
  // The mistake: the elements after the last block of four are not scaled.
  for (std::size_t i = in_blocks; i < x.size(); ++i) x[i] += y[i];
  return x;
}

}  // namespace tinyrt

namespace {

using conform::Call;
using conform::DType;
using conform::Result;
using conform::TensorSpec;

tinyrt::Buffer to_buffer(const TensorSpec& tensor) {
  if (tensor.dtype != DType::Float32) throw conform::Unsupported("tinyrt has only float32");
  tinyrt::Buffer buffer;
  for (const conform::Scalar& value : tensor.elements())
    buffer.push_back(static_cast<float>(value.to_double()));
  return buffer;
}

std::vector<Result> to_results(const conform::Dims& sizes, const tinyrt::Buffer& buffer) {
  return {conform::tensor_result(DType::Float32, sizes, {buffer.begin(), buffer.end()})};
}

std::vector<Result> relu(const Call& call) {
  const TensorSpec& self = conform::tensor_argument(call, "self");
  return to_results(self.sizes, tinyrt::relu(to_buffer(self)));
}

std::vector<Result> add(const Call& call) {
  const TensorSpec& self = conform::tensor_argument(call, "self");
  const TensorSpec& other = conform::tensor_argument(call, "other");
  if (self.sizes != other.sizes) throw conform::Unsupported("tinyrt does not broadcast");
  const auto alpha = static_cast<float>(call["alpha"].as<conform::Scalar>().to_double());
  return to_results(self.sizes, tinyrt::add(to_buffer(self), to_buffer(other), alpha));
}

}  // namespace

int main(int argc, char** argv) {
  const conform::Backend backend{
      .name = "tinyrt",
      .computes_values = true,
      .has_strides = false,
      .kernels = {{"aten::relu.default", relu}, {"aten::add.Tensor", add}}};
  return conform::run(argc, argv, {backend});
}
