#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/call.h"
#include "metaops/tensor_meta.h"

namespace conform::metaops {

struct Source;

/// A call's arguments as the types that kernels take, with the data left behind. They are read in
/// the schema's order, and a kernel may stop before the last.
class Arguments {
 public:
  /// With a trace, sizes, strides, offsets and SymInt arguments become its symbols.
  Arguments(const Call& call, Trace* trace);

  template <typename T>
  T next() {
    T value{};
    read({position_++}, value);
    return value;
  }

  /// The tensors that the schema marks as written, in order: `self` in place, or each `out`.
  std::vector<TensorMeta> written() const;
  /// Whether the tensor is among the arguments read so far.
  bool was_read(const TensorMeta& tensor) const;

 private:
  struct Place {
    std::size_t argument;
    std::optional<std::size_t> item;
  };

  const Value& at(const Place& place) const;
  std::string name_of(const Place& place) const;
  Size symbol(const Source& source, const std::string& name, std::int64_t value) const;
  void add_tensor(const Place& place);

  void read(const Place& place, TensorMeta& tensor) const;
  void read(const Place& place, Size& size) const;
  void read(const Place& place, std::int64_t& number) const;
  void read(const Place& place, double& number) const;
  void read(const Place& place, bool& flag) const;
  void read(const Place& place, Scalar& number) const;
  void read(const Place& place, std::string& text) const;
  void read(const Place& place, DType& dtype) const;
  void read(const Place& place, Device& device) const;
  void read(const Place& place, MemoryFormat& format) const;

  template <typename T>
  void read(const Place& place, std::optional<T>& value) const {
    if (!at(place).is<None>()) read(place, value.emplace());
  }
  template <typename T>
  void read(const Place& place, std::vector<T>& items) const {
    const std::size_t count = at(place).as<Value::List>().size();
    items.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      T item{};
      read({place.argument, i}, item);
      items.push_back(std::move(item));
    }
  }

  const Call& call_;
  Trace* trace_;
  std::vector<TensorMeta> tensors_;
  std::size_t position_ = 0;
};

template <>
Options Arguments::next<Options>();
template <>
TensorOrNumber Arguments::next<TensorOrNumber>();

}  // namespace conform::metaops
