#include "core/reach.h"

#include <algorithm>
#include <cmath>

namespace conform {
namespace {

/// Whether the elements fill their storage, with the dimensions nested in this order.
template <typename DimAt>
bool is_dense_in_order(const Dims& sizes, const Dims& strides, const DimAt& innermost_first) {
  std::int64_t extent = 1;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::size_t dim = innermost_first(i);
    if (sizes[dim] != 1 && strides[dim] != extent) return false;
    if (__builtin_mul_overflow(extent, sizes[dim], &extent)) return false;
  }
  return true;
}

}  // namespace

LayoutClass layout_class(const Dims& sizes, const Dims& strides) {
  const std::size_t rank = sizes.size();
  if (element_count(sizes) == 0) return LayoutClass::Empty;
  if (is_dense_in_order(sizes, strides, [&](std::size_t i) { return rank - 1 - i; })) {
    return LayoutClass::Contiguous;
  }
  const auto channels_last = [&](std::size_t i) {
    return i == 0 ? 1 : i + 1 < rank ? rank - i : 0;
  };
  if ((rank == 4 || rank == 5) && is_dense_in_order(sizes, strides, channels_last)) {
    return LayoutClass::ChannelsLast;
  }
  double span = 1;
  for (std::size_t dim = 0; dim < rank; ++dim) {
    if (sizes[dim] > 1 && strides[dim] == 0) return LayoutClass::Expanded;
    span += static_cast<double>(sizes[dim] - 1) * static_cast<double>(strides[dim]);
  }
  return span == static_cast<double>(element_count(sizes)) ? LayoutClass::Permuted
                                                           : LayoutClass::Gapped;
}

std::string_view name(LayoutClass layout) {
  constexpr std::string_view kNames[kLayoutClasses]{"contiguous", "channels-last", "permuted",
                                                    "gapped",     "expanded",      "empty"};
  return kNames[static_cast<int>(layout)];
}

void Reach::add_half_error(double tolerance, double error) {
  // Below the first lies nothing that float16 can tell apart, and above the second it overflows.
  const auto bin = [](double value) {
    return static_cast<int>(std::floor(2 * std::clamp(std::log2(value), -32.0, 18.0)));
  };
  half_errors.insert({bin(tolerance), bin(error)});
  worst_share = std::max(worst_share, error / tolerance);
}

void Reach::add(const Reach& later) {
  for (const auto& [key, cell] : later.cells) {
    Cell& own = cells.try_emplace(key, Cell{0, cell.first_at}).first->second;
    own = {own.tensors + cell.tensors, std::min(own.first_at, cell.first_at)};
  }
  for (const auto& [dtype, more] : later.verdicts) {
    Verdicts& own = verdicts[dtype];
    own = {own.passed + more.passed, own.failed + more.failed, own.declined + more.declined};
  }
  for (const auto& point : later.branches) {
    if (point.second > branch_count()) branches.push_back(point);
  }
  half_errors.insert(later.half_errors.begin(), later.half_errors.end());
  worst_share = std::max(worst_share, later.worst_share);
}

void Reach::delay(double seconds) {
  for (auto& [key, cell] : cells) cell.first_at += seconds;
  for (auto& [at, count] : branches) at += seconds;
}

}  // namespace conform
