#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "core/tensor_spec.h"

namespace conform {

struct None {
  bool operator==(const None&) const = default;
};

/// An earlier tensor argument, passed again.
struct SameAs {
  std::string argument;
  bool operator==(const SameAs&) const = default;
};

/// One argument of a call. Dtypes, devices, layouts and memory formats are strings.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;
  Value(None /*none*/) {}
  template <typename Number>
    requires std::is_convertible_v<Number, Scalar>
  Value(Number number) : value_(Scalar(number)) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(const char* text) : value_(std::string(text)) {}
  Value(DType dtype) : value_(std::string(name(dtype))) {}
  Value(Device device) : value_(name(device)) {}
  Value(TensorSpec tensor) : value_(std::move(tensor)) {}
  Value(SameAs earlier) : value_(std::move(earlier)) {}
  Value(List list) : value_(std::move(list)) {}
  Value(const Dims& dims) : value_(List(dims.begin(), dims.end())) {}

  template <typename T>
  bool is() const {
    return std::holds_alternative<T>(value_);
  }
  template <typename T>
  const T& as() const {
    return std::get<T>(value_);
  }
  template <typename T>
  T& as() {
    return std::get<T>(value_);
  }

  /// Of a list of integers.
  Dims to_dims() const {
    Dims dims;
    for (const Value& element : as<List>()) dims.push_back(element.as<Scalar>().to_int());
    return dims;
  }

  bool operator==(const Value& other) const { return value_ == other.value_; }

 private:
  std::variant<None, Scalar, std::string, TensorSpec, SameAs, List> value_;
};

}  // namespace conform
