#pragma once

#include <variant>
#include <vector>

#include "core/device.h"
#include "core/dims.h"
#include "core/scalar.h"

namespace conform {

inline constexpr std::size_t kMaxRank = 64;
/// The most elements, or storage, that a tensor may have where an implementation holds its data.
inline constexpr std::int64_t kMaxAllocated = std::int64_t{1} << 24;
/// A finding's case file lists the values of tensors up to this size.
inline constexpr std::int64_t kMaxSpelledOut = 256;

/// Whether a tensor requires a gradient, and if so the layout of those that flow into the results.
enum class Gradient { None, Contiguous, Transposed, Stepped, Expanded };
inline constexpr std::string_view kGradientNames[]{"", "contiguous", "transposed", "stepped",
                                                   "expanded"};

/// A tensor argument, as a case describes it.
struct TensorSpec {
  /// Small positive values, laid over the storage: see `seeded_element`.
  struct Seed {
    std::int64_t number;
    bool operator==(const Seed&) const = default;
  };
  struct Fill {
    Scalar value;
    bool operator==(const Fill&) const = default;
  };
  /// In row-major order of the sizes. Where elements share a position, the last one counts.
  using Values = std::vector<Scalar>;

  DType dtype = DType::Float32;
  Dims sizes;
  Dims strides;
  std::int64_t offset = 0;
  Device device;
  std::variant<Seed, Fill, Values> data;
  Gradient gradient = Gradient::None;

  static TensorSpec contiguous(DType dtype, const Dims& sizes);

  std::int64_t rank() const { return std::ssize(sizes); }
  std::int64_t numel() const { return element_count(sizes); }
  /// The storage ends with the last element, or at the offset if there is none. It saturates.
  std::int64_t storage_size() const;
  bool can_be_allocated() const;
  /// Row-major in every stride, those of size-1 dimensions too, and without an offset.
  bool has_plain_layout() const;

  /// The whole storage, in the dtype's own values. Gaps hold the fill or seeded value, else zero.
  Values storage() const;
  /// The elements, read back from the storage in row-major order.
  Values elements() const;

  bool operator==(const TensorSpec&) const = default;
};

/// Seeded storage repeats with this period.
inline constexpr std::int64_t kSeedPeriod = 31;
/// With k = 1 + 12 (position + seed) mod 31: k / 32 for floats, (k + (32 - k) i) / 32 for complex
/// numbers, 1 + k mod 3 for integers, and whether k is odd for bool.
Scalar seeded_element(DType dtype, std::int64_t seed, std::int64_t position);

}  // namespace conform
