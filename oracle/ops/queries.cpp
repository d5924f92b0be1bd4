#include "oracle/ops/ops.h"

namespace conform::oracle {
namespace {

/// The first element, however many there are.
Scalar local_scalar(const Tensor& self) {
  require(self.numel() > 0, "the tensor has no element");
  require(self.device != Device::meta(), "a meta tensor has no data");
  const Tensor first = self.view({}, self.offset);
  if (!is_inexact(self.dtype)) {
    const int64_t value = first.integers().front();
    return self.dtype == DType::Bool ? Scalar(value != 0) : Scalar(value);
  }
  const std::complex<double> value = first.values<Complex>().front().value();
  return is_complex(self.dtype) ? Scalar(value) : Scalar(value.real());
}

Scalar stride(const Tensor& self, int64_t dim) {
  require(self.rank() > 0, "a 0-d tensor has no dimensions");
  return self.strides[wrap_dim(dim, self.rank())];
}

}  // namespace

void register_queries(Registry& registry) {
  registry.add("_local_scalar_dense.default", local_scalar);
  registry.add("sym_numel.default", [](const Tensor& self) { return Scalar(self.numel()); });
  registry.add("sym_size.int",
               [](const Tensor& self, int64_t dim) { return Scalar(self.size(dim)); });
  registry.add("sym_stride.int", stride);
  registry.add("sym_storage_offset.default",
               [](const Tensor& self) { return Scalar(self.offset); });
  registry.add("sym_is_contiguous.default", [](const Tensor& self, MemoryFormat format) {
    return Scalar(self.is_contiguous(format));
  });
}

}  // namespace conform::oracle
