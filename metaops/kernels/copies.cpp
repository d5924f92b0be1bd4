// Copies of a tensor, to another dtype, device or memory format.

#include "metaops/kernels/families.h"
#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/forms.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

TensorMeta to_copy(Context& context, const TensorMeta& self, const Options& options,
                   bool /*non_blocking*/, OptionalFormat format) {
  require_has_data(context, self, options.device.value_or(self.device));
  return allocate_like(context, self, format.value_or(MemoryFormat::Preserve), options);
}

TensorMeta to(Context& context, const TensorMeta& self, const Options& options, bool non_blocking,
              bool copy, OptionalFormat format) {
  const bool is_unchanged = !copy && options.dtype.value_or(self.dtype) == self.dtype &&
                            options.device.value_or(self.device) == self.device &&
                            (format.value_or(MemoryFormat::Preserve) == MemoryFormat::Preserve ||
                             format == suggested_format(context, self));
  return is_unchanged ? self : to_copy(context, self, options, non_blocking, format);
}

TensorMeta to_device(Context& context, const TensorMeta& self, Device device, DType dtype,
                     bool non_blocking, bool copy, OptionalFormat format) {
  return to(context, self, {dtype, device}, non_blocking, copy, format);
}

TensorMeta to_dtype(Context& context, const TensorMeta& self, DType dtype, bool non_blocking,
                    bool copy, OptionalFormat format) {
  return to(context, self, {dtype}, non_blocking, copy, format);
}

TensorMeta to_other(Context& context, const TensorMeta& self, const TensorMeta& other,
                    bool non_blocking, bool copy, OptionalFormat format) {
  return to(context, self, {other.dtype, other.device}, non_blocking, copy, format);
}

TensorMeta prim_to_device(Context& context, const TensorMeta& self, std::optional<Device> device,
                          std::optional<DType> dtype, bool non_blocking, bool copy) {
  return to(context, self, {dtype, device}, non_blocking, copy, std::nullopt);
}

TensorMeta prim_to_dtype(Context& context, const TensorMeta& self, std::optional<DType> dtype,
                         bool non_blocking, bool copy) {
  return to(context, self, {dtype}, non_blocking, copy, std::nullopt);
}

TensorMeta prim_to_other(Context& context, const TensorMeta& self, bool non_blocking, bool copy) {
  return to(context, self, {}, non_blocking, copy, std::nullopt);
}

TensorMeta clone(Context& context, const TensorMeta& self, OptionalFormat format) {
  return allocate_like(context, self, format.value_or(MemoryFormat::Preserve));
}

TensorMeta copy(Context& context, const TensorMeta& self, const TensorMeta& source) {
  require_has_data(context, source, self.device);
  require_expandable(context, source.sizes, self.sizes);
  return clone_with_strides(context, self);
}

}  // namespace

void add_copies(KernelTable& table) {
  table.set("_to_copy", to_copy);
  table.set("_to_copy.out", copying(to_copy));
  table.set("to.dtype_layout", to);
  table.set("to.device", to_device);
  table.set("to.dtype", to_dtype);
  table.set("to.other", to_other);
  table.set("to.prim_Device", prim_to_device);
  table.set("to.prim_dtype", prim_to_dtype);
  table.set("to.prim_other", prim_to_other);
  table.set("clone", clone);
  table.set("copy", copy);
}

}  // namespace conform::metaops
