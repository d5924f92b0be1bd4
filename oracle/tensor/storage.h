#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/tensor_spec.h"
#include "oracle/numbers/number.h"

namespace conform::oracle {

/// Numbers of the type that computes on some dtype.
using Numbers = std::variant<std::vector<Int>, std::vector<Real>, std::vector<Complex>>;

/// The memory that a tensor and its views share. It is filled in only when first touched.
class Storage {
 public:
  /// Uninitialised.
  Storage(DType dtype, std::int64_t size) : dtype_(dtype), size_(size) {}
  /// That of a tensor argument, whose `spec` must outlive it.
  Storage(const TensorSpec& spec, std::string argument, bool has_values)
      : has_values(has_values),
        argument(std::move(argument)),
        dtype_(spec.dtype),
        size_(spec.storage_size()),
        spec_(&spec) {}

  std::int64_t size() const { return size_; }
  void grow_to(std::int64_t size);

  Numbers load(const Dims& positions);
  /// Converts the numbers to its dtype, short of rounding them.
  void store(const Dims& positions, const Numbers& numbers);
  /// Whether an argument now surely holds other values than it came with.
  bool has_changed();

  bool has_values = false;
  std::string argument;  ///< the name of the tensor argument that owns it, if one does

 private:
  Numbers& cells();

  DType dtype_;
  std::int64_t size_;
  const TensorSpec* spec_ = nullptr;
  std::optional<Numbers> cells_;
  bool stored_ = false;
};

/// Each of these is exact in the type that computes on `dtype`.
Numbers numbers_of(const std::vector<Scalar>& elements, DType dtype);
/// As many numbers of which nothing is known.
Numbers unknown_numbers(std::int64_t count, DType dtype);

}  // namespace conform::oracle
