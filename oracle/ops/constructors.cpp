#include "oracle/ops/ops.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

using OptionalFormat = std::optional<MemoryFormat>;

Tensor filled(Tensor tensor, const Scalar& value) {
  tensor.fill(value);
  return tensor;
}

/// A new tensor, or `out` at these sizes. `dtype` applies if the options name none.
Tensor allocate(Destination into, const Dims& size, const TensorOptions& options,
                DType dtype = DType::Float32, MemoryFormat format = MemoryFormat::Contiguous) {
  if (into.tensor == nullptr) {
    return Tensor::empty(size, options.dtype.value_or(dtype), options.device.value_or(Device{}),
                         format);
  }
  if (into.tensor->sizes != size) into.tensor->resize(Layout::packed(size));
  return *into.tensor;
}

Tensor empty(Destination into, const Dims& size, const TensorOptions& options,
             OptionalFormat format) {
  require(into.tensor == nullptr || !format, "a memory format cannot be given with out=");
  return allocate(into, size, options, DType::Float32, format.value_or(MemoryFormat::Contiguous));
}

Tensor zeros(Destination into, const Dims& size, const TensorOptions& options) {
  return filled(allocate(into, size, options), 0);
}

Tensor full(Destination into, const Dims& size, const Scalar& value, const TensorOptions& options) {
  return filled(allocate(into, size, options, default_dtype(value.category())), value);
}

/// What the options leave open comes from `self`.
Tensor modelled_on(const Tensor& self, const Layout& layout, const TensorOptions& options) {
  return Tensor::empty(layout, options.dtype.value_or(self.dtype),
                       options.device.value_or(self.device));
}

Tensor empty_like(const Tensor& self, const TensorOptions& options, OptionalFormat format) {
  return modelled_on(self, self.of_copy(format.value_or(MemoryFormat::Preserve)), options);
}

Tensor full_like(const Tensor& self, const Scalar& value, const TensorOptions& options,
                 OptionalFormat format) {
  return filled(empty_like(self, options, format), value);
}

Tensor zeros_like(const Tensor& self, const TensorOptions& options, OptionalFormat format) {
  return full_like(self, 0, options, format);
}

Tensor new_empty(const Tensor& self, const Dims& size, const TensorOptions& options) {
  return modelled_on(self, Layout::packed(size), options);
}

Tensor new_full(const Tensor& self, const Dims& size, const Scalar& value,
                const TensorOptions& options) {
  return filled(new_empty(self, size, options), value);
}

Tensor new_zeros(const Tensor& self, const Dims& size, const TensorOptions& options) {
  return new_full(self, size, 0, options);
}

}  // namespace

void register_constructors(Registry& registry) {
  registry.add({"empty.memory_format", "empty.out"}, empty);
  registry.add({"zeros.default", "zeros.out"}, zeros);
  registry.add({"full.default", "full.out"}, full);
  registry.add({"empty_like.default", "empty_like.out"}, empty_like);
  registry.add({"zeros_like.default", "zeros_like.out"}, zeros_like);
  registry.add({"full_like.default", "full_like.out"}, full_like);
  registry.add({"new_empty.default", "new_empty.out"}, new_empty);
  registry.add({"new_zeros.default", "new_zeros.out"}, new_zeros);
  registry.add({"new_full.default", "new_full.out"}, new_full);
}

}  // namespace conform::oracle
