#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/ops/views.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// Each window covers the pixels that its equal share of the axis touches.
Windows adaptive_windows(const Dims& plane, const Dims& counts) {
  std::vector<AxisWindows> axes;
  for (std::size_t axis = 0; axis < plane.size(); ++axis) {
    AxisWindows& windows = axes.emplace_back(counts[axis]);
    for (int64_t index = 0; index < counts[axis]; ++index) {
      for (int64_t pixel = index * plane[axis] / counts[axis];
           pixel * counts[axis] < (index + 1) * plane[axis]; ++pixel) {
        windows[index].push_back(pixel);
      }
    }
  }
  return {plane, axes};
}

/// A kernel divides by the window's length along each axis in turn.
Real share_of(const Real& number, const Dims& window, int64_t axes) {
  return (number / static_cast<double>(window.size())).with_roundings(axes - 1);
}

Tensor adaptive_average(const Tensor& self, const Dims& counts, MemoryFormat format,
                        DType accumulator) {
  const int64_t axes = std::ssize(counts);
  Tensor output = self.new_empty(with_plane(self.sizes, counts), format);
  if (output.numel() == 0) return output;
  require_kernel(self.dtype, kFloats);
  if (!self.has_values()) return output;

  const std::vector<Real> input = self.values<Real>();
  std::vector<Real> means;
  const Windows windows = adaptive_windows(trailing(self.sizes, axes), counts);
  windows.for_each(output.numel(), [&](int64_t /*element*/, const Dims& sources) {
    Sum<Real> sum;
    for (const int64_t source : sources) sum.add(input[source].in(accumulator));
    means.push_back(share_of(sum.total(), sources, axes));
  });
  output.write(means);
  return output;
}

Tensor adaptive_avg_pool2d(const Tensor& self, const Dims& counts) {
  require(counts.size() == 2, "the output size must have two entries");
  require(self.rank() == 3 || self.rank() == 4, "the input must be 3-d or 4-d");
  require(!has_dim(trailing(self.sizes, 2), 0), "the input has no pixels");
  return adaptive_average(self, counts, self.suggested_format(), working_format(self.dtype));
}

Tensor adaptive_avg_pool3d(const Tensor& self, const Dims& counts) {
  require(counts.size() == 3, "the output size must have three entries");
  require(self.rank() == 4 || self.rank() == 5, "the input must be 4-d or 5-d");
  require(!has_dim(trailing(self.sizes, self.rank() - 1), 0), "only the first size may be zero");
  require_kernel(self.dtype, kFloats);
  // PyTorch adds up a volume in its own dtype, half precision included.
  return adaptive_average(self, counts, MemoryFormat::Contiguous, self.dtype);
}

/// A single window is a plain mean, which takes complex numbers and an empty row too.
template <typename T>
void write_row_means(const Tensor& self, const Tensor& output) {
  const std::vector<T> input = self.values<T>();
  const int64_t length = self.sizes.back();
  std::vector<T> means;
  for (int64_t row = 0; row < output.numel(); ++row) {
    means.push_back(sum_of(lane_of(input, row, length)) / T(static_cast<double>(length)));
  }
  output.write(means);
}

Tensor adaptive_avg_pool1d(const Tensor& self, const Dims& counts) {
  require(self.rank() == 2 || self.rank() == 3, "the input must be 2-d or 3-d");
  require(counts.size() == 1, "the output size must have one entry");
  if (counts[0] != 1)
    return select(adaptive_avg_pool2d(unsqueeze(self, -2), {1, counts[0]}), -2, 0);
  require(is_inexact(self.dtype), "a mean needs a floating or complex dtype");
  Tensor output = self.new_empty(with_plane(self.sizes, counts));
  if (!self.has_values()) return output;
  is_complex(self.dtype) ? write_row_means<Complex>(self, output)
                         : write_row_means<Real>(self, output);
  return output;
}

Tensor adaptive_avg_pool2d_backward(const Tensor& grad_output, const Tensor& self) {
  common_device({self, grad_output});
  require(self.rank() == 3 || self.rank() == 4, "the input must be 3-d or 4-d");
  require(!has_dim(trailing(self.sizes, 2), 0), "the input has no pixels");
  require(grad_output.rank() == self.rank(), "the gradient and the input differ in rank");
  require(!has_dim(trailing(grad_output.sizes, self.rank() - 1), 0),
          "only the gradient's first size may be zero");
  require(grad_output.dtype == self.dtype, "the gradient and the input differ in dtype");
  require(leading(grad_output.sizes, 2) == leading(self.sizes, 2),
          "the gradient and the input differ in batch size or channels");
  Tensor grad_input = self.new_empty(self.sizes, self.suggested_format());
  require_kernel(self.dtype, kFloats);
  if (!self.has_values() || self.numel() == 0) return grad_input;

  const std::vector<Real> gradients = grad_output.values<Real>();
  std::vector<Sum<Real>> sums(self.numel());
  const Windows windows = adaptive_windows(trailing(self.sizes, 2), trailing(grad_output.sizes, 2));
  windows.for_each(grad_output.numel(), [&](int64_t element, const Dims& sources) {
    // The shares are worked out and added up in the dtype itself, half precision included.
    const Real share = share_of(gradients[element].in(self.dtype), sources, 2);
    for (const int64_t source : sources) sums[source].add(share);
  });
  grad_input.write(totals(sums));
  return grad_input;
}

}  // namespace

void register_adaptive_pooling(Registry& registry) {
  registry.add("adaptive_avg_pool1d.default", adaptive_avg_pool1d);
  registry.add("_adaptive_avg_pool2d.default", adaptive_avg_pool2d);
  registry.add("_adaptive_avg_pool3d.default", adaptive_avg_pool3d);
  registry.add("_adaptive_avg_pool2d_backward.default", adaptive_avg_pool2d_backward);
}

}  // namespace conform::oracle
