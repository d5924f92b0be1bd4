#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "oracle/refusal.h"
#include "oracle/tensor/layout.h"
#include "oracle/tensor/storage.h"

namespace conform::oracle {

/// A view of a storage. Copies share it, and `const` guards the metadata alone.
/// Values come and go as flat vectors in row-major order of the sizes, whatever the strides.
struct Tensor : Layout {
  DType dtype = DType::Float32;
  Device device;
  int64_t offset = 0;
  std::shared_ptr<Storage> storage;
  bool is_number = false;  ///< a Python number in a tensor's place

  /// Uninitialised. Negative or overflowing sizes are rejected, and those too large declined.
  static Tensor empty(Layout layout, DType dtype, Device device);
  static Tensor empty(const Dims& sizes, DType dtype, Device device,
                      MemoryFormat format = MemoryFormat::Contiguous);
  static Tensor number(const Scalar& value);
  /// With the dtype and device of this one.
  Tensor new_empty(const Dims& sizes, MemoryFormat format = MemoryFormat::Contiguous) const;
  Tensor empty_like(MemoryFormat format = MemoryFormat::Preserve) const;

  /// False if it is uninitialised, or nobody asked for values: a kernel can then return its result
  /// unwritten. An argument's values can be read all the same, to check indices.
  bool has_values() const { return storage->has_values; }
  /// `T` is of the dtype's own kind or a wider one. Reals come in the dtype's working format, and a
  /// computed one has its rounding to the dtype in its bound.
  template <typename T>
  std::vector<T> values() const;
  /// Of a bool or integer tensor.
  Dims integers() const;
  /// The elements as they were written.
  Numbers load() const;

  /// Converts to the dtype, short of rounding. Elements that share a position become unknown.
  void write(const Numbers& numbers) const;
  /// A value that overflows the dtype is rejected.
  void fill(const Scalar& value) const;
  /// Broadcasts and converts the source.
  void copy_from(const Tensor& source) const;
  /// Element i becomes element `indices[i]` of the source, or stays as it is if that is negative.
  void gather_from(const Tensor& source, const Dims& indices) const;
  /// Gives it another layout over the same storage, which grows if it must.
  void resize(const Layout& layout);

  Tensor view(Layout layout, int64_t offset) const;
  /// Broadcast to these sizes; if it cannot be, the call is rejected.
  Tensor expanded(const Dims& sizes) const;
  Tensor permuted(const Dims& order) const;
  /// With these (wrapped) dimensions moved to the end, so that its values come lane by lane.
  Tensor with_dims_last(const Dims& dims) const;
  /// Every `step`th of `length` indices from `start`, along a (wrapped) dimension.
  Tensor narrowed(int64_t dim, int64_t start, int64_t length, int64_t step = 1) const;

  /// Itself if it has that dtype, else a copy whose bounds allow for the rounding or for none.
  Tensor to(DType dtype) const;
  /// The same, but with exactly the values of PyTorch's cast: for operators that compare them.
  Tensor rounded_to(DType dtype) const;

 private:
  Dims positions() const;
};

using OptionalTensor = std::optional<Tensor>;

/// The one device of these tensors; two different ones reject the call.
Device common_device(const std::vector<OptionalTensor>& tensors);

}  // namespace conform::oracle
