// Operators that make a tensor from sizes, or after the model of another.

#include <algorithm>
#include <cmath>

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/forms.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

TensorMeta empty(Context& context, const Sizes& sizes, const Options& options,
                 OptionalFormat format) {
  return allocate(context, sizes, options.dtype.value_or(DType::Float32),
                  options.device.value_or(Device{}), format.value_or(MemoryFormat::Contiguous));
}

TensorMeta zeros(Context& context, const Sizes& sizes, const Options& options) {
  return empty(context, sizes, options, std::nullopt);
}

TensorMeta empty_out(Context& context, const Sizes& sizes, const Options& options,
                     OptionalFormat format) {
  context.require(!format, "a memory format cannot be given with out");
  return zeros(context, sizes, options);
}

TensorMeta filled(Context& context, TensorMeta tensor, const Scalar& value) {
  require_fill_fits(context, value, tensor);
  return tensor;
}

TensorMeta full(Context& context, const Sizes& sizes, const Scalar& value, const Options& options) {
  const DType dtype = options.dtype.value_or(result_type({wrap_number(value)}));
  return filled(context, zeros(context, sizes, {dtype, options.device}), value);
}

TensorMeta scalar_tensor(Context& context, const Scalar& value, const Options& options) {
  return filled(context, zeros(context, {}, options), value);
}

TensorMeta empty_like(Context& context, const TensorMeta& self, const Options& options,
                      OptionalFormat format) {
  return allocate_like(context, self, format.value_or(MemoryFormat::Preserve), options);
}

TensorMeta full_like(Context& context, const TensorMeta& self, const Scalar& value,
                     const Options& options, OptionalFormat format) {
  return filled(context, empty_like(context, self, options, format), value);
}

TensorMeta fill(Context& context, const TensorMeta& self, const Scalar& value) {
  return filled(context, allocate_like(context, self), value);
}

TensorMeta new_empty(Context& context, const TensorMeta& self, const Sizes& sizes,
                     const Options& options) {
  return allocate(context, sizes, options.dtype.value_or(self.dtype),
                  options.device.value_or(self.device));
}

TensorMeta new_full(Context& context, const TensorMeta& self, const Sizes& sizes,
                    const Scalar& value, const Options& options) {
  return filled(context, new_empty(context, self, sizes, options), value);
}

TensorMeta empty_strided(Context& context, const Sizes& sizes, const Sizes& strides,
                         const Options& options) {
  context.require(sizes.size() == strides.size(), "sizes and strides differ in length");
  context.require(all_at_least(sizes, 0), "a size is negative");
  TensorMeta result = view_of(zeros(context, {}, options), sizes, strides);
  if (context.guard(result.numel() == 0)) return result;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    context.require(strides[dim] >= 0 || sizes[dim] == 1, "a stride is negative");
  }
  allocate_as(context, result, {storage_end(result)});
  return result;
}

TensorMeta uniform(Context& context, const Sizes& sizes, const Options& options) {
  TensorMeta result = zeros(context, sizes, options);
  require_kernel(result.dtype, kInexact);
  return result;
}

TensorMeta normal(Context& context, const Sizes& sizes, const Options& options) {
  TensorMeta result = zeros(context, sizes, options);
  require_kernel_unless(context, result.is_empty(), result.dtype, kInexact);
  return result;
}

TensorMeta randperm(Context& context, Size n, const Options& options) {
  const DType dtype = options.dtype.value_or(DType::Int64);
  require_kernel(dtype, kReals);
  const std::int64_t largest = is_integer(dtype) ? integer_range(dtype).max
                                                 : std::int64_t{1} << float_format(dtype).precision;
  // PyTorch lets bfloat16 round the indices.
  context.require(dtype == DType::BFloat16 || n - 1 <= largest,
                  "the dtype cannot hold every index");
  return zeros(context, {n}, {dtype, options.device});
}

/// Integer ranges are counted exactly; the others in double.
Size range_length(Context& context, const Scalar& start, const Scalar& end, const Scalar& step,
                  bool is_exact) {
  if (is_exact) return ceil_divide(Size(end.to_int()) - start.to_int(), step.to_int());
  const double length = std::ceil((end.to_double() - start.to_double()) / step.to_double());
  context.require(length < 0x1p63, "the range is too long");
  return static_cast<std::int64_t>(length);
}

TensorMeta arange(Context& context, const Scalar& start, const Scalar& end, const Scalar& step,
                  const Options& options) {
  const bool all_integers =
      std::max({start.category(), end.category(), step.category()}) <= Category::Integer;
  const DType dtype = options.dtype.value_or(all_integers ? DType::Int64 : DType::Float32);
  require_kernel(dtype, kReals);
  for (const Scalar& number : {start, end, step}) {
    require_fits(context, number, is_integer(dtype) ? DType::Int64 : DType::Float64);
  }
  if (kHalves.has(dtype)) {
    for (const Scalar& number : {start, step}) require_fits(context, number, DType::Float32);
  }
  const double from = start.to_double();
  const double to = end.to_double();
  context.require(std::isfinite(from) && std::isfinite(to), "the range is not finite");
  context.require((step.to_double() > 0 && to >= from) || (step.to_double() < 0 && to <= from),
                  "the step does not lead from start to end");
  const Size length =
      range_length(context, start, end, step, dtype == DType::Int64 && all_integers);
  return zeros(context, {length}, {dtype, options.device});
}

TensorMeta resize(Context& context, const TensorMeta& self, const Sizes& sizes,
                  OptionalFormat format) {
  if (!format) return resized(context, self, sizes);
  return view_of(self, sizes, allocate_as(context, self, sizes, *format).strides);
}

}  // namespace

void add_constructors(KernelTable& table) {
  table.set("empty.memory_format", empty);
  table.set("empty.out", filling(empty_out));
  table.set("zeros", zeros);
  table.set("zeros.out", filling(zeros));
  table.set("full", full);
  table.set("full.out", filling(full));
  table.set({"empty_like", "zeros_like"}, empty_like);
  table.set({"empty_like.out", "zeros_like.out"}, copying(empty_like));
  table.set("full_like", full_like);
  table.set("full_like.out", copying(full_like));
  table.set({"new_empty", "new_zeros"}, new_empty);
  table.set({"new_empty.out", "new_zeros.out"}, copying(new_empty));
  table.set("new_full", new_full);
  table.set("new_full.out", copying(new_full));
  table.set("fill.Scalar", fill);
  table.set("scalar_tensor", scalar_tensor);
  table.set("empty_strided", empty_strided);
  table.set("rand", uniform);
  table.set("randn", normal);
  table.set("randperm", randperm);
  table.set("arange.start_step", arange);
  table.set("resize_", resize);
}

}  // namespace conform::metaops
