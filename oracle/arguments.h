#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/call.h"
#include "oracle/tensor/tensor.h"

namespace conform::oracle {

// A kernel's parameters are read in order from the call. Beside the three types below they may be
// Tensor, Scalar, int64_t, double, bool, std::string, DType, Device and MemoryFormat, and any
// std::optional or std::vector of those.

/// A tensor, or a Python number where PyTorch takes one for a tensor.
struct Operand : Tensor {
  Operand(Tensor tensor) : Tensor(std::move(tensor)) {}
  Operand(const Scalar& value) : Tensor(number(value)) {}
};

/// The four arguments dtype, layout, device and pin_memory. An out= form takes them from `out`.
struct TensorOptions {
  std::optional<DType> dtype;
  std::optional<Device> device;
};

/// Where the result goes: nowhere yet, into `self`, or into `out`. It uses up no argument, so that
/// one kernel serves all three forms of an operator.
struct Destination {
  Tensor* tensor = nullptr;
  bool is_read = false;  ///< it is an input too
};

/// The arguments of one call, as a kernel sees them.
class Arguments {
 public:
  Arguments(const Call& call, bool wants_values);

  template <typename T>
  T next() {
    if constexpr (std::is_same_v<T, Destination>) {
      return take_destination();
    } else if constexpr (std::is_same_v<T, TensorOptions>) {
      return take_options();
    } else {
      return read(take_value(), std::type_identity<T>{});
    }
  }

  /// In the order of `Call::tensors`, as the call has left them.
  const std::vector<Tensor>& tensors() const { return tensors_; }
  /// The out= tensors that the kernel has not written itself.
  std::vector<Tensor*> unwritten_outs();
  /// Whether the kernel has read all but the out= arguments.
  bool is_used_up() const;

 private:
  const Value& take_value();
  Destination take_destination();
  TensorOptions take_options();
  Tensor& tensor_of(const Value& value);

  template <typename T>
  using As = std::type_identity<T>;
  Tensor read(const Value& value, As<Tensor> /*type*/) { return tensor_of(value); }
  Operand read(const Value& value, As<Operand> /*type*/);
  static Scalar read(const Value& value, As<Scalar> /*type*/);
  static int64_t read(const Value& value, As<int64_t> /*type*/);
  static double read(const Value& value, As<double> /*type*/);
  static bool read(const Value& value, As<bool> /*type*/);
  static std::string read(const Value& value, As<std::string> /*type*/);
  static DType read(const Value& value, As<DType> /*type*/);
  static Device read(const Value& value, As<Device> /*type*/);
  static MemoryFormat read(const Value& value, As<MemoryFormat> /*type*/);

  template <typename T>
  std::optional<T> read(const Value& value, As<std::optional<T>> /*type*/) {
    if (value.is<None>()) return std::nullopt;
    return read(value, As<T>{});
  }

  template <typename T>
  std::vector<T> read(const Value& value, As<std::vector<T>> /*type*/) {
    std::vector<T> items;
    items.reserve(list_of(value).size());
    for (const Value& item : list_of(value)) items.push_back(read(item, As<T>{}));
    return items;
  }
  static const Value::List& list_of(const Value& value);

  const Call& call_;
  std::vector<TensorSlot<const TensorSpec>> slots_;
  std::vector<Tensor> tensors_;
  std::size_t position_ = 0;
  bool kernel_writes_out_ = false;
};

}  // namespace conform::oracle
