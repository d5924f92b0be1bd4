#include <Eigen/Core>
#include <algorithm>
#include <numbers>

#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

using Signal = Eigen::MatrixXcd;

enum class Scaling { None, ByRoot, ByLength };

Scaling scaling_of(int64_t normalization) {
  require(normalization >= 0 && normalization <= 2, "the normalization is unknown");
  return static_cast<Scaling>(normalization);
}

/// One axis of a transform of period `length`, which reads `inputs` points and yields `outputs`.
struct Axis {
  int64_t length;
  int64_t inputs;
  int64_t outputs;
};

/// The slowest axis of a row-major signal is transformed, and becomes its fastest.
Signal transform_first_axis(const Signal& signal, const Axis& axis, double sign) {
  Eigen::VectorXcd roots(axis.length);
  for (int64_t i = 0; i < axis.length; ++i) {
    roots[i] = std::polar(1.0, sign * 2 * std::numbers::pi * i / axis.length);
  }
  const Eigen::Map<const Signal> lanes(signal.data(), signal.size() / axis.inputs, axis.inputs);
  Signal result = Signal::Zero(axis.outputs, lanes.rows());
  for (int64_t k = 0; k < axis.outputs; ++k) {
    for (int64_t j = 0; j < axis.inputs; ++j) {
      result.row(k) += roots[j * k % axis.length] * lanes.col(j).transpose();
    }
  }
  return result;
}

/// A transform along several axes.
struct Transform {
  std::vector<Axis> axes;
  bool is_inverse;
  Scaling scaling;
  DType format;

  double scale() const {
    double points = 1;
    for (const Axis& axis : axes) points *= axis.length;
    if (scaling == Scaling::None) return 1;
    return 1 / (scaling == Scaling::ByRoot ? std::sqrt(points) : points);
  }

  /// On its way to any output, an input meets a rounded root of unity, a complex product and a sum
  /// in each of up to log₂ n passes, and up to n sums where n has a large prime factor.
  double roundings() const {
    double count = 2;
    for (const Axis& axis : axes) count += 5 * std::ceil(std::log2(axis.length)) + axis.length;
    return count;
  }

  /// The inverse is given half of the last axis, where a point stands for its mirror image too.
  double multiplicity(int64_t position) const {
    const int64_t frequency = position % axes.back().inputs;
    if (!is_inverse || frequency == 0 || 2 * frequency == axes.back().length) return 1;
    return 2;
  }

  std::vector<Complex> operator()(std::span<const Complex> points) const {
    Signal signal(points.size(), 1);
    for (int64_t i = 0; i < signal.size(); ++i) signal(i) = points[i].value() * multiplicity(i);
    const double magnitude = signal.cwiseAbs().sum();
    for (const Axis& axis : axes) signal = transform_first_axis(signal, axis, is_inverse ? 1 : -1);

    const FloatFormat limits = float_format(format);
    const double error = accumulated_rounding(roundings(), format) * magnitude * scale() +
                         roundings() * points.size() * limits.smallest_subnormal();
    std::vector<Complex> result(signal.size(), Complex::unknown());
    // Bluestein's algorithm has partial sums several times the length above the signal.
    if (!(magnitude * roundings() < limits.max / 4)) return result;
    for (int64_t i = 0; i < signal.size(); ++i) {
      result[i] = Complex(signal(i).real() * scale(), signal(i).imag() * scale()).widened(error);
    }
    return result;
  }
};

void write_transform(const Tensor& output, const Tensor& input, const Dims& dims,
                     const Transform& transform) {
  int64_t points = 1;
  for (const int64_t dim : dims) points *= input.sizes[dim];
  for (const Axis& axis : transform.axes) require_affordable({output.numel(), axis.inputs});
  const std::vector<Complex> signals = input.with_dims_last(dims).values<Complex>();
  std::vector<Complex> values;
  for (int64_t i = 0; i < input.numel() / points; ++i) {
    append(values, transform(lane_of(signals, i, points)));
  }
  output.with_dims_last(dims).write(values);
}

std::vector<Axis> whole_axes(const Tensor& self, const Dims& dims) {
  require(!dims.empty(), "there is no dimension to transform");
  require(wrap_dims(dims, self.rank()) == dims && self.rank() > 0, "a dimension is out of range");
  require(self.numel() > 0, "the input is empty");
  std::vector<Axis> axes;
  for (const int64_t dim : dims)
    axes.push_back({self.sizes[dim], self.sizes[dim], self.sizes[dim]});
  return axes;
}

Dims by_falling_stride(const Layout& layout, Dims dims) {
  for (auto next = dims.begin(); next != dims.end(); ++next) {
    const auto is_finer = [&](int64_t dim) { return layout.strides[dim] < layout.strides[*next]; };
    std::rotate(std::find_if(dims.begin(), next, is_finer), next, next + 1);
  }
  return dims;
}

/// The batch dimensions stay nested as in the input, and `dims` lie inside them in the order given.
Layout transformed_layout(const Layout& input, const Dims& sizes, const Dims& dims) {
  Dims order = all_dims(input.rank());
  // Dimensions of equal stride are left as PyTorch's own unstable partition leaves them.
  order.erase(
      std::partition(order.begin(), order.end(), [&](int64_t dim) { return !has_dim(dims, dim); }),
      order.end());
  order = by_falling_stride(input, order);
  append(order, dims);
  const Dims strides = Layout::packed(picked(sizes, order)).strides;
  Layout layout{sizes, strides};
  for (std::size_t i = 0; i < order.size(); ++i) layout.strides[order[i]] = strides[i];
  return layout;
}

Tensor real_to_complex(const Tensor& self, const Dims& dims, int64_t normalization, bool onesided) {
  require(is_floating(self.dtype), "the input must be floating");
  require(!kHalves.contains(self.dtype), "the CPU has no half-precision transform");
  Transform transform{whole_axes(self, dims), false, scaling_of(normalization), self.dtype};
  Axis& last = transform.axes.back();
  if (onesided) last.outputs = last.length / 2 + 1;
  Dims sizes = self.sizes;
  sizes[dims.back()] = last.outputs;
  Dims nesting = by_falling_stride(self, leading(dims, 1));
  nesting.push_back(dims.back());
  Tensor output = Tensor::empty(transformed_layout(self, sizes, nesting), complex_dtype(self.dtype),
                                self.device);
  if (self.has_values()) write_transform(output, self, dims, transform);
  return output;
}

Tensor complex_to_real(const Tensor& self, const Dims& dims, int64_t normalization,
                       int64_t length) {
  require(is_complex(self.dtype), "the input must be complex");
  Transform transform{whole_axes(self, dims), true, scaling_of(normalization),
                      real_dtype(self.dtype)};
  const int64_t given = self.sizes[dims.back()];
  const int64_t half = length / 2 + 1;
  require(length > 0 && (given == half || given == length), "the length does not suit the input");
  transform.axes.back() = {length, half, length};
  Dims sizes = self.sizes;
  sizes[dims.back()] = length;
  // The other dimensions are transformed first, into a tensor whose layout the result follows.
  const Layout halfway =
      dims.size() == 1
          ? Layout(self)
          : transformed_layout(self, self.sizes, by_falling_stride(self, leading(dims, 1)));
  Tensor output = Tensor::empty(transformed_layout(halfway, sizes, {dims.back()}), transform.format,
                                self.device);
  if (self.has_values())
    write_transform(output, self.narrowed(dims.back(), 0, half), dims, transform);
  return output;
}

}  // namespace

void register_fourier(Registry& registry) {
  registry.add("_fft_r2c.default", real_to_complex);
  registry.add("_fft_c2r.default", complex_to_real);
}

}  // namespace conform::oracle
