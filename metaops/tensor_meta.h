#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/value.h"
#include "metaops/symbolic/size.h"

namespace conform::metaops {

/// A dimension whose size depends on data.
struct OpenDim {
  std::size_t dim;
  Size min;
  Size max;
};

/// Stands in for the size of an OpenDim: above 1, so that strides still show their order.
inline constexpr std::int64_t kOpenStandIn = 2;

/// All that a kernel knows of a tensor.
struct TensorMeta {
  DType dtype = DType::Float32;
  Device device;
  Sizes sizes;
  Sizes strides;
  Size offset;
  std::string storage;  ///< the argument whose storage it uses; empty if it has its own
  std::vector<OpenDim> open_dims;
  std::optional<Scalar> number;  ///< if it is a Python number that stands for a tensor

  std::int64_t rank() const { return std::ssize(sizes); }
  Size numel() const { return product(sizes); }
  Condition is_empty() const { return !all_at_least(sizes, 1); }
  /// A negative dimension counts from the end. One that does not exist rejects the call.
  Size size(std::int64_t dim) const;
  bool shares_storage(const TensorMeta& other) const {
    return !storage.empty() && storage == other.storage;
  }
};

using OptionalTensor = std::optional<TensorMeta>;

/// A number as the 0-d CPU tensor that PyTorch makes of it.
TensorMeta wrap_number(const Scalar& number);

/// A parameter of type Tensor that takes a Python number too.
struct TensorOrNumber : TensorMeta {
  TensorOrNumber(TensorMeta tensor) : TensorMeta(std::move(tensor)) {}
  TensorOrNumber(const Scalar& number) : TensorMeta(wrap_number(number)) {}
};

enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
using OptionalFormat = std::optional<MemoryFormat>;

/// The four arguments dtype, layout, device and pin_memory. An out= form has those of its `out`.
struct Options {
  std::optional<DType> dtype;
  std::optional<Device> device;
};

/// A result that is a number, and that only the data could tell.
struct UnknownNumber {};

using Output = std::variant<None, TensorMeta, Size, Condition, UnknownNumber>;
using Outputs = std::vector<Output>;

}  // namespace conform::metaops
