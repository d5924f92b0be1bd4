#include "oracle/ops/ops.h"
#include "oracle/ops/views.h"

namespace conform::oracle {
namespace {

using OptionalFormat = std::optional<MemoryFormat>;

/// Copies go between any two devices, but none can come out of `meta`.
void copy_across(const Tensor& target, const Tensor& source) {
  require(source.device != Device::meta() || target.device == Device::meta(),
          "a meta tensor has no data to copy");
  target.copy_from(source);
}

Tensor to_copy(const Tensor& self, const TensorOptions& options, bool /*non_blocking*/,
               OptionalFormat format) {
  Tensor copy =
      Tensor::empty(self.of_copy(format.value_or(MemoryFormat::Preserve)),
                    options.dtype.value_or(self.dtype), options.device.value_or(self.device));
  copy_across(copy, self);
  return copy;
}

/// Returns `self` itself if it already is as asked.
Tensor to(const Tensor& self, const TensorOptions& options, bool non_blocking, bool copy,
          OptionalFormat format) {
  const bool keeps_format =
      !format || format == MemoryFormat::Preserve || format == self.suggested_format();
  const bool is_as_asked = keeps_format && options.dtype.value_or(self.dtype) == self.dtype &&
                           options.device.value_or(self.device) == self.device;
  return is_as_asked && !copy ? self : to_copy(self, options, non_blocking, format);
}

Tensor to_device(const Tensor& self, Device device, DType dtype, bool non_blocking, bool copy,
                 OptionalFormat format) {
  return to(self, {dtype, device}, non_blocking, copy, format);
}

Tensor to_dtype(const Tensor& self, DType dtype, bool non_blocking, bool copy,
                OptionalFormat format) {
  return to(self, {dtype}, non_blocking, copy, format);
}

Tensor to_other(const Tensor& self, const Tensor& other, bool non_blocking, bool copy,
                OptionalFormat format) {
  return to(self, {other.dtype, other.device}, non_blocking, copy, format);
}

Tensor script_to_device(const Tensor& self, std::optional<Device> device,
                        std::optional<DType> dtype, bool non_blocking, bool copy) {
  return to(self, {dtype, device}, non_blocking, copy, {});
}

Tensor script_to_dtype(const Tensor& self, std::optional<DType> dtype, bool non_blocking,
                       bool copy) {
  return to(self, {dtype}, non_blocking, copy, {});
}

Tensor script_to(const Tensor& self, bool non_blocking, bool copy) {
  return to(self, {}, non_blocking, copy, {});
}

Tensor clone(const Tensor& self, OptionalFormat format) { return to_copy(self, {}, false, format); }

/// A copy with the same strides and offset, gaps included, unless it could then not be written.
Tensor clone_with_strides(const Tensor& self) {
  if (self.is_expanded()) return clone(self, {});
  const Tensor whole_storage = self.view({{self.storage->size()}, {1}}, 0);
  return clone(whole_storage, {}).view(self, self.offset);
}

Tensor copy(const Tensor& self, const Tensor& source, bool /*non_blocking*/) {
  Tensor result = clone_with_strides(self);
  copy_across(result, source);
  return result;
}

void replace_part(const Tensor& part, const Tensor& source) {
  require(part.sizes == source.sizes, "the source has other sizes than the part that it replaces");
  copy_across(part, source);
}

Tensor select_scatter(const Tensor& self, const Tensor& source, int64_t dim, int64_t index) {
  Tensor result = clone_with_strides(self);
  replace_part(select(result, dim, index), source);
  return result;
}

Tensor slice_scatter(const Tensor& self, const Tensor& source, int64_t dim,
                     std::optional<int64_t> start, std::optional<int64_t> end, int64_t step) {
  Tensor result = clone_with_strides(self);
  replace_part(slice(result, dim, start, end, step), source);
  return result;
}

}  // namespace

void register_copies(Registry& registry) {
  registry.add({"_to_copy.default", "_to_copy.out"}, to_copy);
  registry.add("to.dtype_layout", to);
  registry.add("to.device", to_device);
  registry.add("to.dtype", to_dtype);
  registry.add("to.other", to_other);
  registry.add("to.prim_Device", script_to_device);
  registry.add("to.prim_dtype", script_to_dtype);
  registry.add("to.prim_other", script_to);
  registry.add("clone.default", clone);
  registry.add("copy.default", copy);
  registry.add("select_scatter.default", select_scatter);
  registry.add("slice_scatter.default", slice_scatter);
}

}  // namespace conform::oracle
