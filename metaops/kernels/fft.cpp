// Fourier transforms between real and complex signals, in the layouts that builds with MKL give.

#include <algorithm>
#include <numeric>

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

void check_transform(Context& context, const TensorMeta& self, const Dims& dims,
                     std::int64_t normalization) {
  context.require(!dims.empty(), "there is no dimension to transform");
  for (const std::int64_t dim : dims) {
    context.require(dim >= 0 && dim < self.rank(), "a dimension is out of range");
  }
  dim_mask(context, dims, self.rank());
  context.require(normalization >= 0 && normalization <= 2, "the normalization is unknown");
  context.require(!self.is_empty(), "an empty tensor cannot be transformed");
}

Dims outermost_first(Context& context, const TensorMeta& tensor, Dims dims) {
  std::ranges::sort(dims, [&](std::int64_t a, std::int64_t b) {
    return context.guard(tensor.strides[a] > tensor.strides[b]);
  });
  return dims;
}

/// Each signal is dense, in the order of `signal_dims`, and the batch keeps the input's order.
TensorMeta transformed(Context& context, const TensorMeta& input, const Dims& signal_dims,
                       const Sizes& sizes, DType dtype) {
  Dims batch(input.rank());
  std::iota(batch.begin(), batch.end(), 0);
  // Partitioning is not stable, and the order that it leaves decides between equal strides.
  const auto is_batch = [&](std::int64_t dim) { return std::ranges::count(signal_dims, dim) == 0; };
  batch.erase(std::partition(batch.begin(), batch.end(), is_batch), batch.end());
  DimOrder order = outermost_first(context, input, batch);
  order.insert(order.end(), signal_dims.begin(), signal_dims.end());
  std::ranges::reverse(order);
  return allocate(context, sizes, dense_strides(sizes, order), dtype, input.device);
}

/// All but the last, which is the one that symmetry halves.
Dims full_dims(Context& context, const TensorMeta& self, const Dims& dims) {
  return outermost_first(context, self, {dims.begin(), dims.end() - 1});
}

TensorMeta real_to_complex(Context& context, const TensorMeta& self, const Dims& dims,
                           std::int64_t normalization, bool onesided) {
  check_transform(context, self, dims, normalization);
  require_kernel(self.dtype, kWideFloats);
  Sizes sizes = self.sizes;
  if (onesided) sizes[dims.back()] = sizes[dims.back()] / 2 + 1;
  Dims signal_dims = full_dims(context, self, dims);
  signal_dims.push_back(dims.back());
  return transformed(context, self, signal_dims, sizes, complex_dtype(self.dtype));
}

TensorMeta complex_to_real(Context& context, const TensorMeta& self, const Dims& dims,
                           std::int64_t normalization, Size length) {
  check_transform(context, self, dims, normalization);
  require_kernel(self.dtype, kComplex);
  context.require(length > 0, "the signal is empty");
  const Size frequencies = self.sizes[dims.back()];
  context.require(frequencies == length / 2 + 1 || frequencies == length,
                  "the frequencies are neither all of the signal's nor half");
  Sizes sizes = self.sizes;
  sizes[dims.back()] = length;
  // The other dimensions are transformed first, from complex to complex.
  const TensorMeta input =
      dims.size() == 1
          ? self
          : transformed(context, self, full_dims(context, self, dims), self.sizes, self.dtype);
  return transformed(context, input, {dims.back()}, sizes, real_dtype(self.dtype));
}

}  // namespace

void add_fft(KernelTable& table) {
  table.set("_fft_r2c", real_to_complex);
  table.set("_fft_c2r", complex_to_real);
}

}  // namespace conform::metaops
