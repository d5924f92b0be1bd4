#include "oracle/nn/grid_taps.h"

#include <algorithm>

namespace conform::oracle {
namespace {

/// In pixels. A position that is less sure than this says nothing of which pixels are read.
constexpr double kLargestDoubt = 0.5;
/// Keys' cubic convolution kernel has this parameter in PyTorch.
constexpr double kCubic = -0.75;

struct Folded {
  double position;
  double direction;  ///< 1, -1 in a mirror image, and 0 where the position is held at an edge
};

Folded fold_into_image(const GridAxis& axis, double position) {
  if (axis.padding == GridPadding::Zeros) return {position, 1};
  const auto last = static_cast<double>(axis.size - 1);
  double direction = 1;
  if (axis.padding == GridPadding::Reflection && axis.size > 1) {
    const double margin = axis.align_corners ? 0 : 0.5;
    const double from_edge = std::remainder(position + margin, 2 * (last + 2 * margin));
    direction = from_edge < 0 ? -1 : 1;
    position = std::abs(from_edge) - margin;
  }
  return {std::clamp(position, 0.0, last), position > 0 && position < last ? direction : 0};
}

Real position_in_pixels(const GridAxis& axis, Real coordinate, Real scale) {
  // As `coordinate * scale + scale`, it is rounded before the two cancel.
  const Real scaled = ((coordinate + 1.0) * scale).widened((coordinate * scale).error);
  return axis.align_corners ? scaled : scaled - 0.5;
}

/// Mirroring divides by the period and takes the multiples off again, at a cost of roundings.
Real with_folding_error(const GridAxis& axis, const Real& position) {
  if (axis.padding != GridPadding::Reflection) return position;
  const double reach = std::abs(position.value) + position.error + 1;
  return position.widened(6 * rounding_unit(axis.dtype) * reach);
}

double cubic_weight(double offset) {
  const double x = std::abs(offset);
  if (x >= 2) return 0;
  return x <= 1 ? ((kCubic + 2) * x - kCubic - 3) * x * x + 1
                : kCubic * (x - 1) * (x - 2) * (x - 2);
}

double cubic_slope(double offset) {
  const double x = std::abs(offset);
  if (x >= 2) return 0;
  const double slope =
      x <= 1 ? (3 * (kCubic + 2) * x - 2 * (kCubic + 3)) * x : kCubic * (x - 2) * (3 * x - 4);
  return offset < 0 ? -slope : slope;
}

GridTap tap_at(const GridAxis& axis, const Real& position, std::int64_t index) {
  const auto pixel = static_cast<double>(index);
  const double offset = position.value - pixel;
  const double unit = rounding_unit(axis.dtype);
  if (axis.interpolation == GridInterpolation::Nearest) {
    Real weight = evaluate([&](double x) { return std::nearbyint(x) == pixel; }, position, 0);
    weight.format = DType::Float64;
    return {index, weight, 0.0};
  }
  if (axis.interpolation == GridInterpolation::Bilinear) {
    const auto slope = [&](double x) {
      return (std::floor(x) + 1 == pixel ? 1.0 : 0.0) - (std::floor(x) == pixel ? 1.0 : 0.0);
    };
    const Real weight(std::max(1 - std::abs(offset), 0.0), position.error + 2 * unit, axis.dtype);
    return {index, weight, evaluate(slope, position, 0)};
  }
  // The weight's slope stays within 1.35 and its curvature within 4.5. Horner's rule loses up to
  // 32 roundings on either polynomial, whose terms are several times its value.
  return {index, Real(cubic_weight(offset), 1.35 * position.error + 32 * unit, axis.dtype),
          Real(cubic_slope(offset), 4.5 * position.error + 32 * unit, axis.dtype)};
}

std::vector<GridTap> taps_around(const GridAxis& axis, const Real& position) {
  const bool is_cubic = axis.interpolation == GridInterpolation::Bicubic;
  const auto first = static_cast<std::int64_t>(std::floor(position.lowest())) - (is_cubic ? 1 : 0);
  const auto last = static_cast<std::int64_t>(std::floor(position.highest())) + (is_cubic ? 2 : 1);
  std::vector<GridTap> taps;
  for (std::int64_t index = first; index <= last; ++index) {
    GridTap tap = tap_at(axis, position, index);
    if (is_cubic) tap.index = std::llround(fold_into_image(axis, index).position);
    const bool is_unread = tap.weight.value == 0 && tap.weight.error == 0;
    if (tap.index >= 0 && tap.index < axis.size && !is_unread) taps.push_back(tap);
  }
  return taps;
}

GridTaps unknown_taps(const GridAxis& axis) {
  GridTaps unknown{{}, Real::unknown()};
  for (std::int64_t index = 0; index < axis.size; ++index) {
    unknown.taps.push_back({index, Real::unknown(), Real::unknown()});
  }
  return unknown;
}

}  // namespace

GridTaps grid_taps(const GridAxis& axis, double coordinate) {
  const Real scale = Real(0.5 * (axis.size - (axis.align_corners ? 1 : 0))).in(axis.dtype);
  Real position = position_in_pixels(axis, Real(coordinate).in(axis.dtype), scale);
  if (!position.is_finite()) return unknown_taps(axis);
  const bool is_far_outside = position.highest() < -2 || position.lowest() > axis.size + 1;
  if (axis.padding == GridPadding::Zeros && is_far_outside) return {{}, scale};

  position = with_folding_error(axis, position);
  // The last pixel's index may itself be more than the dtype can hold.
  position = position.widened(Real(axis.size - 1.0).in(axis.dtype).error);
  // Bicubic sampling folds each of its taps into the image, and the others fold the position.
  const bool folds_position = axis.interpolation != GridInterpolation::Bicubic;
  if (folds_position && axis.padding == GridPadding::Border && is_far_outside) {
    position.value = position.value < 0 ? -2 : axis.size + 1.0;
    position.error = Real(axis.size - 1.0).in(axis.dtype).error;
  }
  if (position.error > kLargestDoubt) return unknown_taps(axis);
  if (!folds_position) return {taps_around(axis, position), scale};

  const auto direction = [&](double x) { return fold_into_image(axis, x).direction; };
  const Real stretch = scale * evaluate(direction, position, 0);
  position.value = fold_into_image(axis, position.value).position;
  return {taps_around(axis, position), stretch};
}

}  // namespace conform::oracle
