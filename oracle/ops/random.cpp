#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

// Random results have no values to compare, so these kernels leave them unwritten.

namespace conform::oracle {
namespace {

Tensor uniform(const Dims& size, const TensorOptions& options) {
  const DType dtype = options.dtype.value_or(DType::Float32);
  require_kernel(dtype, kInexact);
  return Tensor::empty(size, dtype, options.device.value_or(Device{}));
}

/// With nothing to draw, any dtype will do.
Tensor normal(const Dims& size, const TensorOptions& options) {
  Tensor result = Tensor::empty(size, options.dtype.value_or(DType::Float32),
                                options.device.value_or(Device{}));
  if (result.numel() > 0) require_kernel(result.dtype, kInexact);
  return result;
}

Tensor randperm(int64_t count, const TensorOptions& options) {
  const DType dtype = options.dtype.value_or(DType::Int64);
  require(count >= 0, "the count is negative");
  require_kernel(dtype, kIntegers | kFloats);
  require_fits(count - 1, dtype);
  if (is_floating(dtype) && dtype != DType::BFloat16) {
    require(count - 1 <= int64_t{1} << float_format(dtype).precision,
            "the dtype cannot tell so many integers apart");
  }
  return Tensor::empty(Dims{count}, dtype, options.device.value_or(Device{}));
}

Outputs dropout(const Tensor& input, double probability, std::optional<bool> train) {
  const Tensor mask =
      Tensor::empty(input.of_copy(MemoryFormat::Preserve), DType::Bool, input.device);
  if (!train.value_or(true) || input.numel() == 0) return {input.empty_like(), mask};
  require(1 - probability >= 0 && 1 - probability <= 1, "the probability is outside [0, 1]");
  require(is_inexact(input.dtype), "integers cannot be scaled");
  const Layout layout = pointwise_layout({input, mask.to(input.dtype)});
  return {Tensor::empty(layout, input.dtype, input.device), mask};
}

}  // namespace

void register_random(Registry& registry) {
  registry.add("rand.default", uniform);
  registry.add("randn.default", normal);
  registry.add("randperm.default", randperm);
  registry.add("native_dropout.default", dropout);
}

}  // namespace conform::oracle
