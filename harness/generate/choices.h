#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <vector>

namespace conform {

/// The source of every decision that a generator makes. Zero is always the simplest choice.
class Choices {
 public:
  virtual ~Choices() = default;

  /// From 0 up to but without `count`, which is at least 1.
  virtual std::uint64_t below(std::uint64_t count) = 0;

  /// Both ends included. If `high` is below `low`, it is `low`.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    if (high <= low) return low;
    return low + static_cast<std::int64_t>(below(static_cast<std::uint64_t>(high - low) + 1));
  }
  bool chance(int percent) { return between(0, 99) >= 100 - percent; }
  /// In [0, 1), and a multiple of 2^-bits.
  double fraction(int bits = 53) {
    const std::uint64_t count = std::uint64_t{1} << bits;
    return static_cast<double>(below(count)) / static_cast<double>(count);
  }
  /// The index of one of the weights, each as likely as it is large.
  std::size_t weighted(std::initializer_list<int> weights);
  std::size_t weighted(const std::vector<double>& weights);

  template <typename Range>
  auto pick(const Range& options) {
    return *std::next(std::begin(options), between(0, std::ssize(options) - 1));
  }
  template <typename T>
  T pick(std::initializer_list<T> options) {
    return pick<std::initializer_list<T>>(options);
  }
};

/// Choices made by RapidCheck's random engine.
std::unique_ptr<Choices> random_choices(std::uint64_t seed);

}  // namespace conform
