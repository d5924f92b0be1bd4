#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

using Point = std::span<const Real>;

constexpr DTypes kMeasured{DType::Float32, DType::Float64};
/// Above this many points, cdist takes Euclidean distances from a matrix product by default.
constexpr int64_t kFewPoints = 25;

enum class ComputeMode { ProductIfLarge, Product, Differences };

/// The powers of the differences are not negative in a kernel either, whatever their bounds.
Real power(const Real& base, double exponent) {
  const auto raise = [](double x, double y) { return std::pow(x < 0 ? 0 : x, y); };
  return evaluate(raise, base, Real(exponent).in(base.format), 1);
}

Real distance(Point a, Point b, double p) {
  Sum<Real> sum;
  Real largest;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Real gap = abs(a[i] - b[i]);
    // Whether a NaN counts, or is the largest, depends on the order of a comparison.
    if ((p == 0 || p == kInfinity) && std::isnan(gap.value)) return Real::unknown();
    if (p == kInfinity) {
      largest = max(largest, gap);
    } else if (p == 0) {
      sum.add(a[i].value != b[i].value ? 1.0 : 0.0);
    } else {
      sum.add(p == 1 ? gap : p == 2 ? gap * gap : power(gap, p));
    }
  }
  if (p == kInfinity) return largest;
  if (p == 0 || p == 1) return sum.total();
  return p == 2 ? sqrt(sum.total()) : power(sum.total(), 1 / p);
}

/// √(|a|² + |b|² − 2 a·b), which loses to cancellation. Each step's result is stored in the dtype.
Real distance_by_product(Point a, Point b, DType dtype) {
  Sum<Real> sum;
  for (const Point point : {a, b}) {
    Sum<Real> squares;
    for (const Real& x : point) squares.add((x * x).may_round_to(dtype));
    sum.add(squares.total().may_round_to(dtype));
  }
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum.add((a[i] * -2.0).may_round_to(dtype) * b[i]);
  }
  return sqrt(max(sum.total().may_round_to(dtype), 0.0));
}

Tensor cdist(const Tensor& x1, const Tensor& x2, double p, std::optional<int64_t> compute_mode) {
  common_device({x1, x2});
  require(x1.rank() >= 2 && x2.rank() >= 2, "the points must be at least 2-d");
  require(x1.size(-1) == x2.size(-1), "the points differ in length");
  require(is_floating(x1.dtype) && is_floating(x2.dtype), "the points must be floating");
  require(p >= 0, "p must not be negative");
  require(compute_mode.value_or(0) >= 0 && compute_mode <= 2, "the compute mode is unknown");
  const auto mode = static_cast<ComputeMode>(compute_mode.value_or(0));
  const int64_t rows = x1.size(-2);
  const int64_t columns = x2.size(-2);
  const int64_t length = x1.size(-1);
  Dims sizes = broadcast_sizes(leading(x1.sizes, 2), leading(x2.sizes, 2));
  append(sizes, {rows, columns});
  Tensor output = x1.new_empty(sizes);
  if (output.numel() == 0) return output;

  const bool is_large = mode == ComputeMode::ProductIfLarge && std::max(rows, columns) > kFewPoints;
  const bool by_product = p == 2 && (mode == ComputeMode::Product || is_large);
  if (length > 0 && !by_product) require_kernel(x1.dtype, kMeasured);
  require(length == 0 || x1.dtype == x2.dtype, "the points differ in dtype");
  if (!x1.has_values()) return output;
  require_affordable({output.numel(), length});
  const std::vector<Real> from = x1.expanded(with_plane(sizes, {rows, length})).values<Real>();
  const std::vector<Real> to = x2.expanded(with_plane(sizes, {columns, length})).values<Real>();
  std::vector<Real> distances(output.numel());
  for (int64_t i = 0; i < output.numel() && length > 0; ++i) {
    const Point a = lane_of(from, i / columns, length);
    const Point b = lane_of(to, i / columns / rows * columns + i % columns, length);
    distances[i] = by_product ? distance_by_product(a, b, x1.dtype) : distance(a, b, p);
  }
  output.write(distances);
  return output;
}

Tensor pdist(const Tensor& self, double p) {
  require(self.rank() == 2, "the points must be 2-d");
  require(self.is_contiguous(), "the points must be contiguous");
  require(p >= 0, "p must not be negative");
  const int64_t count = self.sizes[0];
  const int64_t length = self.sizes[1];
  Tensor output = self.new_empty({checked_multiply(count, count - 1) / 2});
  if (count <= 1) return output;
  if (length > 0) require_kernel(self.dtype, kMeasured);
  if (!self.has_values()) return output;
  require_affordable({output.numel(), length});
  const std::vector<Real> points = self.values<Real>();
  std::vector<Real> distances;
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t j = i + 1; j < count; ++j) {
      const Point a = lane_of(points, i, length);
      distances.push_back(a.empty() ? 0.0 : distance(a, lane_of(points, j, length), p));
    }
  }
  output.write(distances);
  return output;
}

}  // namespace

void register_distances(Registry& registry) {
  registry.add("_cdist_forward.default", cdist);
  registry.add("_pdist_forward.default", pdist);
}

}  // namespace conform::oracle
