#include <algorithm>

#include "oracle/nn/nn.h"
#include "oracle/nn/ranking.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/ops/views.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

constexpr DTypes kAveraged = kFloats | DTypes{DType::Int64};

/// The geometry of one call of a pooling operator.
class Pool {
 public:
  Pool(const Layout& input, int64_t axes, const Dims& kernel, const Dims& stride,
       const Dims& padding, const Dims& dilation, bool ceil_mode)
      : input_sizes_(input.sizes) {
    require_planes(input, axes);
    plane_ = trailing(input.sizes, axes);
    for (int64_t axis = 0; axis < axes; ++axis) {
      const auto entry = [&](const Dims& list) {
        const int64_t number = per_axis(list, axes)[axis];
        require(number <= std::numeric_limits<int>::max(), "a parameter does not fit 32 bits");
        return number;
      };
      add_axis(
          {entry(kernel), entry(stride.empty() ? kernel : stride), entry(padding), entry(dilation)},
          plane_[axis], ceil_mode);
    }
  }

  Dims output_sizes() const { return with_plane(input_sizes_, counts_); }
  Windows windows() const { return {plane_, slides_, counts_}; }

  /// The size of an element's window with its padding, but not what hangs over the padding.
  int64_t padded_size(int64_t element) const {
    int64_t size = 1;
    for (std::size_t axis = slides_.size(); axis-- > 0; element /= counts_[axis]) {
      const Slide& slide = slides_[axis];
      const int64_t start = element % counts_[axis] * slide.stride;
      size *= std::min(slide.kernel, plane_[axis] + 2 * slide.padding - start);
    }
    return size;
  }

 private:
  void add_axis(const Slide& slide, int64_t size, bool ceil_mode) {
    slide.require_valid();
    require(slide.padding <= slide.kernel / 2, "the padding is more than half of the kernel");
    const int64_t overhang = ceil_mode ? slide.stride - 1 : 0;
    int64_t moves = floor_divide(slide.room(size) + overhang, slide.stride);
    if (ceil_mode && moves * slide.stride >= size + slide.padding) --moves;
    require(moves >= 0, "the window does not fit the padded input");
    slides_.push_back(slide);
    counts_.push_back(moves + 1);
  }

  Dims input_sizes_;
  Dims plane_;
  std::vector<Slide> slides_;
  Dims counts_;
};

/// What the sum of a window is divided by.
struct Divisor {
  Divisor(bool counts_padding, std::optional<int64_t> fixed)
      : counts_padding(counts_padding), fixed(fixed) {
    require(fixed != 0, "the divisor is zero");
  }
  int64_t of(const Pool& pool, int64_t element, const Dims& sources) const {
    return fixed.value_or(counts_padding ? pool.padded_size(element) : std::ssize(sources));
  }

  bool counts_padding;
  std::optional<int64_t> fixed;
};

Real divided(const Real& number, int64_t divisor) { return number / static_cast<double>(divisor); }

Int divided(const Int& number, int64_t divisor) {
  return divisor == -1 ? -number : Int(number.value / divisor, number.known);
}

void require_gradient_of(const Pool& pool, const Tensor& grad_output, const Tensor& self) {
  common_device({self, grad_output});
  require(grad_output.dtype == self.dtype, "the gradient and the input differ in dtype");
  require(grad_output.sizes == pool.output_sizes(), "the gradient has the wrong sizes");
}

Tensor average(const Tensor& self, const Pool& pool, const Divisor& divisor, MemoryFormat format) {
  Tensor output = self.new_empty(pool.output_sizes(), format);
  if (!self.has_values() || output.numel() == 0) return output;
  with_ordered_type(self.dtype, [&]<typename T>() {
    const std::vector<T> input = self.values<T>();
    std::vector<T> means;
    pool.windows().for_each(output.numel(), [&](int64_t element, const Dims& sources) {
      const T sum = sum_of<T>(picked(input, sources));
      means.push_back(divided(sum, divisor.of(pool, element, sources)));
    });
    output.write(means);
  });
  return output;
}

Tensor avg_pool2d(const Tensor& self, const Dims& kernel, const Dims& stride, const Dims& padding,
                  bool ceil_mode, bool counts_padding, std::optional<int64_t> divisor) {
  const Pool pool(self, 2, kernel, stride, padding, {1}, ceil_mode);
  const Divisor checked(counts_padding, divisor);
  require_kernel(self.dtype, kAveraged);
  return average(self, pool, checked, self.suggested_format());
}

Tensor avg_pool1d(const Tensor& self, const Dims& kernel, const Dims& stride, const Dims& padding,
                  bool ceil_mode, bool counts_padding) {
  require(self.rank() == 2 || self.rank() == 3, "the input must be 2-d or 3-d");
  require(kernel.size() == 1 && stride.size() <= 1 && padding.size() == 1,
          "a list must have one entry");
  const Tensor rows =
      avg_pool2d(unsqueeze(self, -2), {1, kernel[0]}, {1, (stride.empty() ? kernel : stride)[0]},
                 {0, padding[0]}, ceil_mode, counts_padding, std::nullopt);
  return select(rows, -2, 0);
}

Tensor avg_pool3d(const Tensor& self, const Dims& kernel, const Dims& stride, const Dims& padding,
                  bool ceil_mode, bool counts_padding, std::optional<int64_t> divisor) {
  const Pool pool(self, 3, kernel, stride, padding, {1}, ceil_mode);
  for (const int64_t axis : {0, 1, 2}) {
    require(per_axis(kernel, 3)[axis] <= self.size(axis - 3), "the kernel exceeds the input");
  }
  const Divisor checked(counts_padding, divisor);
  require_kernel(self.dtype, {DType::Int64, DType::Float32, DType::Float64});
  return average(self, pool, checked, MemoryFormat::Contiguous);
}

Tensor avg_pool2d_backward(const Tensor& grad_output, const Tensor& self, const Dims& kernel,
                           const Dims& stride, const Dims& padding, bool ceil_mode,
                           bool counts_padding, std::optional<int64_t> fixed_divisor) {
  const Pool pool(self, 2, kernel, stride, padding, {1}, ceil_mode);
  const Divisor divisor(counts_padding, fixed_divisor);
  require_gradient_of(pool, grad_output, self);
  require_kernel(self.dtype, kAveraged);
  Tensor grad_input = self.new_empty(self.sizes, self.suggested_format());
  if (!self.has_values() || self.numel() == 0) return grad_input;
  with_ordered_type(self.dtype, [&]<typename T>() {
    const std::vector<T> gradients = grad_output.values<T>();
    std::vector<Sum<T>> sums(self.numel());
    pool.windows().for_each(grad_output.numel(), [&](int64_t element, const Dims& sources) {
      // The shares are worked out and added up in the dtype itself, half precision included.
      const T share =
          divided(gradients[element].in(self.dtype), divisor.of(pool, element, sources));
      for (const int64_t source : sources) sums[source].add(share);
    });
    grad_input.write(totals(sums));
  });
  return grad_input;
}

/// A window that dilation has left wholly in the padding has this for its maximum.
template <typename T>
T least_of(DType dtype) {
  if constexpr (std::is_same_v<T, Int>) {
    return integer_range(dtype).min;
  } else {
    return -kInfinity;
  }
}

template <typename T>
void find_maxima(const Tensor& self, const Windows& windows, const Tensor& output,
                 const Tensor& indices) {
  const std::vector<T> input = self.values<T>();
  std::vector<T> maxima(output.numel(), least_of<T>(self.dtype));
  std::vector<Int> places(output.numel(), Int::unknown());
  windows.for_each(output.numel(), [&](int64_t element, const Dims& sources) {
    if (sources.empty()) return;
    const Int best = position_of_largest(picked(input, sources));
    maxima[element] = input[sources[best.value]];
    places[element] = {sources[best.value] % windows.plane_size(), best.known};
  });
  output.write(maxima);
  indices.write(places);
}

/// A volume without a batch dimension keeps its channels last too, though no format names that.
Layout max_pool_layout(const Tensor& self, int64_t axes, const Dims& sizes) {
  if (self.rank() == axes + 2) return Layout::packed(sizes, self.suggested_format());
  const bool has_channels_last = axes == 3 && !self.is_contiguous() &&
                                 unsqueeze(self, 0).is_contiguous(MemoryFormat::ChannelsLast3d);
  if (!has_channels_last) return Layout::packed(sizes);
  const Dims batched{1, sizes[0], sizes[1], sizes[2], sizes[3]};
  return {sizes, trailing(Layout::packed(batched, MemoryFormat::ChannelsLast3d).strides, 4)};
}

template <int64_t axes>
Outputs max_pool(const Tensor& self, const Dims& kernel, const Dims& stride, const Dims& padding,
                 const Dims& dilation, bool ceil_mode) {
  const Pool pool(self, axes, kernel, stride, padding, dilation, ceil_mode);
  require_kernel(self.dtype, kIntegers | kFloats);
  const Layout layout = max_pool_layout(self, axes, pool.output_sizes());
  const Tensor output = Tensor::empty(layout, self.dtype, self.device);
  const Tensor indices = Tensor::empty(layout, DType::Int64, self.device);
  if (self.has_values() && output.numel() > 0) {
    with_ordered_type(self.dtype,
                      [&]<typename T>() { find_maxima<T>(self, pool.windows(), output, indices); });
  }
  return {output, indices};
}

Tensor max_pool2d_backward(const Tensor& grad_output, const Tensor& self, const Dims& kernel,
                           const Dims& stride, const Dims& padding, const Dims& dilation,
                           bool ceil_mode, const Tensor& indices) {
  const Pool pool(self, 2, kernel, stride, padding, dilation, ceil_mode);
  require_gradient_of(pool, grad_output, self);
  common_device({self, indices});
  require(indices.sizes == grad_output.sizes, "the indices have the wrong sizes");
  require_kernel(self.dtype, kFloats);
  require(indices.dtype == DType::Int64, "the indices must be int64");
  Tensor grad_input = self.new_empty(self.sizes, self.suggested_format());
  const Dims places = indices.integers();
  const int64_t plane = element_count(trailing(self.sizes, 2));
  require_within(places, kOutside, plane);
  if (!self.has_values()) return grad_input;

  const int64_t windows = element_count(trailing(grad_output.sizes, 2));
  const std::vector<Real> gradients = grad_output.values<Real>();
  std::vector<Sum<Real>> sums(self.numel());
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    // The gradient accumulates in its own dtype, half precision included.
    if (places[i] != kOutside)
      sums[i / windows * plane + places[i]].add(gradients[i].in(self.dtype));
  }
  grad_input.write(totals(sums));
  return grad_input;
}

}  // namespace

void register_pooling(Registry& registry) {
  registry.add("avg_pool1d.default", avg_pool1d);
  registry.add("avg_pool2d.default", avg_pool2d);
  registry.add("avg_pool3d.default", avg_pool3d);
  registry.add("avg_pool2d_backward.default", avg_pool2d_backward);
  registry.add("max_pool2d_with_indices.default", max_pool<2>);
  registry.add("max_pool3d_with_indices.default", max_pool<3>);
  registry.add("max_pool2d_with_indices_backward.default", max_pool2d_backward);
}

}  // namespace conform::oracle
