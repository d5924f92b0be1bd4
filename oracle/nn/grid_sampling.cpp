#include "oracle/nn/grid_taps.h"
#include "oracle/nn/nn.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// One point of the grid, and the pixels that it draws on in each channel.
struct Sample {
  GridTaps x;
  GridTaps y;
  int64_t width;

  /// A coordinate that is not finite leaves the result open, whatever the other one is.
  bool is_unknown() const { return x.stretch.is_unknown() || y.stretch.is_unknown(); }

  /// Calls `visit(pixel, column_tap, row_tap)`, with the pixel's index within one channel.
  template <typename Visit>
  void for_each_pixel(const Visit& visit) const {
    for (const GridTap& row : y.taps) {
      for (const GridTap& column : x.taps) visit(row.index * width + column.index, column, row);
    }
  }
};

class Sampler {
 public:
  Sampler(const Tensor& input, const Tensor& grid, int64_t interpolation, int64_t padding,
          bool align_corners)
      : input_(input),
        grid_(grid),
        axis_{0, static_cast<GridInterpolation>(interpolation), static_cast<GridPadding>(padding),
              align_corners, input.dtype} {
    common_device({input, grid});
    require(input.rank() == 4 && grid.rank() == 4, "the input and the grid must be 4-d");
    require(input.sizes[0] == grid.sizes[0], "the input and the grid differ in batch size");
    require(grid.sizes[3] == 2, "the grid's last dimension must have size 2");
    require(input.sizes[2] > 0 && input.sizes[3] > 0, "the input has no pixels");
    require(interpolation >= 0 && interpolation <= 2, "the interpolation mode is unknown");
    require(padding >= 0 && padding <= 2, "the padding mode is unknown");
  }

  Dims output_sizes() const {
    return {input_.sizes[0], input_.sizes[1], grid_.sizes[1], grid_.sizes[2]};
  }

  void require_kernels() const {
    require_kernel(input_.dtype, kFloats);
    require(grid_.dtype == input_.dtype, "the input and the grid differ in dtype");
  }

  /// Calls `visit(sample, point, plane, element)` for each element of the output. `point` indexes
  /// the grid's points, and `plane` is where the element's channel starts in the input.
  template <typename Visit>
  void for_each_element(const Visit& visit) const {
    const std::vector<Real> coordinates = grid_.values<Real>();
    const int64_t points = grid_.sizes[1] * grid_.sizes[2];
    const int64_t channels = input_.sizes[1];
    for (int64_t point = 0; point < std::ssize(coordinates) / 2; ++point) {
      const Sample sample{taps(3, coordinates[2 * point]), taps(2, coordinates[2 * point + 1]),
                          input_.sizes[3]};
      for (int64_t channel = 0; channel < channels; ++channel) {
        const int64_t image = point / points * channels + channel;
        visit(sample, point, image * input_.sizes[2] * input_.sizes[3],
              image * points + point % points);
      }
    }
  }

  bool interpolates() const { return axis_.interpolation != GridInterpolation::Nearest; }

 private:
  GridTaps taps(int64_t dim, const Real& coordinate) const {
    GridAxis axis = axis_;
    axis.size = input_.sizes[dim];
    return grid_taps(axis, coordinate.value);
  }

  const Tensor& input_;
  const Tensor& grid_;
  GridAxis axis_;
};

/// A pixel whose weight may be zero may also be left out, and then its NaN goes nowhere.
Real if_chosen(const Real& number, const Real& across, const Real& down) {
  if (!number.is_finite() && (across.may_be_zero() || down.may_be_zero())) return Real::unknown();
  return across * down * number;
}

/// A kernel may multiply the factors in another order, or take differences of pixels first, so a
/// number near the dtype's limit may overflow on the way.
bool has_headroom(double number, DType dtype) {
  return !(std::abs(number) > float_format(dtype).max / 8);
}

Real weighted(const Real& number, const Real& across, const Real& down, DType dtype) {
  if (!has_headroom(number.value, dtype)) return Real::unknown();
  return if_chosen(number, across, down).with_roundings(2);
}

Tensor sample_grid(const Tensor& input, const Tensor& grid, int64_t interpolation, int64_t padding,
                   bool align_corners) {
  const Sampler sampler(input, grid, interpolation, padding, align_corners);
  Tensor output = input.new_empty(sampler.output_sizes());
  if (output.numel() == 0) return output;
  sampler.require_kernels();
  if (!input.has_values()) return output;

  const std::vector<Real> pixels = input.values<Real>();
  std::vector<Sum<Real>> sums(output.numel());
  sampler.for_each_element([&](const Sample& sample, int64_t, int64_t plane, int64_t element) {
    if (sample.is_unknown()) return sums[element].add(Real::unknown());
    sample.for_each_pixel([&](int64_t pixel, const GridTap& x, const GridTap& y) {
      const Real& value = pixels[plane + pixel];
      sums[element].add(sampler.interpolates() ? weighted(value, x.weight, y.weight, input.dtype)
                                               : if_chosen(value, x.weight, y.weight));
    });
  });
  output.write(totals(sums));
  return output;
}

std::vector<Real> input_gradient(const Sampler& sampler, const Tensor& grad_output,
                                 const Tensor& input) {
  const std::vector<Real> gradients = grad_output.values<Real>();
  std::vector<Sum<Real>> sums(input.numel());
  sampler.for_each_element([&](const Sample& sample, int64_t, int64_t plane, int64_t element) {
    // The gradient accumulates in its own dtype, half precision included.
    const Real gradient = gradients[element].in(input.dtype);
    sample.for_each_pixel([&](int64_t pixel, const GridTap& x, const GridTap& y) {
      sums[plane + pixel].add(weighted(gradient, x.weight, y.weight, input.dtype));
    });
  });
  return totals(sums);
}

std::vector<Real> grid_gradient(const Sampler& sampler, const Tensor& grad_output,
                                const Tensor& input, const Tensor& grid) {
  if (!sampler.interpolates()) return std::vector<Real>(grid.numel());
  const std::vector<Real> gradients = grad_output.values<Real>();
  const std::vector<Real> pixels = input.values<Real>();
  std::vector<Sum<Real>> sums(grid.numel());
  std::vector<Real> stretches(grid.numel(), Real::unknown());
  sampler.for_each_element([&](const Sample& sample, int64_t point, int64_t plane, int64_t at) {
    if (sample.is_unknown() || !gradients[at].is_finite()) {
      for (const int64_t axis : {0, 1}) sums[2 * point + axis].add(Real::unknown());
      return;
    }
    stretches[2 * point] = sample.x.stretch;
    stretches[2 * point + 1] = sample.y.stretch;
    sample.for_each_pixel([&](int64_t pixel, const GridTap& x, const GridTap& y) {
      Real value = pixels[plane + pixel];
      if (!has_headroom(value.value * gradients[at].value, input.dtype)) value = Real::unknown();
      sums[2 * point].add(weighted(value, x.slope, y.weight, input.dtype) * gradients[at]);
      sums[2 * point + 1].add(weighted(value, x.weight, y.slope, input.dtype) * gradients[at]);
    });
  });
  std::vector<Real> result = totals(sums);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] *= stretches[i];
  return result;
}

Outputs sample_grid_backward(const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                             int64_t interpolation, int64_t padding, bool align_corners,
                             const std::vector<bool>& output_mask) {
  const Sampler sampler(input, grid, interpolation, padding, align_corners);
  common_device({input, grad_output});
  require(output_mask.size() == 2, "the output mask must have two entries");
  require(grad_output.sizes == sampler.output_sizes(), "the gradient has the wrong sizes");
  const Tensor grad_input = input.new_empty(input.sizes);
  const Tensor grad_grid = grid.new_empty(grid.sizes);
  grad_input.fill(0);
  grad_grid.fill(0);
  if (grad_output.numel() > 0) {
    sampler.require_kernels();
    require(grad_output.dtype == input.dtype, "the gradient and the input differ in dtype");
    if (input.has_values()) {
      if (output_mask[0]) grad_input.write(input_gradient(sampler, grad_output, input));
      grad_grid.write(grid_gradient(sampler, grad_output, input, grid));
    }
  }
  return {output_mask[0] ? Output(grad_input) : None{}, grad_grid};
}

}  // namespace

void register_grid_sampling(Registry& registry) {
  registry.add({"grid_sampler_2d.default", "grid_sampler_2d.out"}, sample_grid);
  registry.add({"grid_sampler_2d_backward.default", "grid_sampler_2d_backward.out"},
               sample_grid_backward);
}

}  // namespace conform::oracle
