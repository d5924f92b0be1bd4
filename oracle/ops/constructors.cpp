#include <algorithm>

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

Tensor empty_strided(const Dims& size, const Dims& stride, const TensorOptions& options) {
  return Tensor::empty(Layout{size, stride}, options.dtype.value_or(DType::Float32),
                       options.device.value_or(Device{}));
}

Tensor scalar_tensor(const Scalar& value, const TensorOptions& options) {
  return filled(allocate({}, {}, options), value);
}

Tensor fill(const Tensor& self, const Scalar& value) { return filled(self.empty_like(), value); }

int64_t range_length(const Scalar& start, const Scalar& end, const Scalar& step, bool in_integers) {
  const double span = end.to_double() - start.to_double();
  require(step.to_double() < 0 || step.to_double() > 0, "the step is zero");
  require(std::isfinite(span), "the range is not finite");
  require(step.to_double() > 0 ? span >= 0 : span <= 0, "the step leads away from the end");
  if (in_integers) {
    const int64_t distance = checked_add(end.to_int(), checked_multiply(start.to_int(), -1));
    if (distance == 0) return 0;
    if ((distance < 0) != (step.to_int() < 0))
      decline("the ends are reversed, but equal as doubles");
    return checked_add((distance - (step.to_int() > 0 ? 1 : -1)) / step.to_int(), 1);
  }
  const double length = std::ceil(span / step.to_double());
  require(length < 0x1p63, "the range is too long");
  return static_cast<int64_t>(length);
}

template <typename T>
T range_element(const Scalar& start, const Scalar& step, int64_t index, DType dtype) {
  if constexpr (std::is_same_v<T, Int>) {
    return Int(start.to_int()) + Int(index) * Int(step.to_int());
  } else {
    // A vector's first element is rounded to the dtype, and the others are stepped from there.
    constexpr int64_t kWidestVector = 32;
    const Real stride = Real(step.to_double()).in(working_format(dtype));
    // The scalar loop steps in double, and the vector loop by the infinity that this has become.
    if (!stride.is_finite()) return Real::unknown();
    const Real element = start.to_double() + static_cast<double>(index) * stride;
    const double stepped = std::abs(stride.value) * std::min(index, kWidestVector);
    const Real reach(std::abs(element.value) + 3 * stepped, 0, dtype);
    return element.widened(reach.with_roundings(1).error);
  }
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step,
              const TensorOptions& options) {
  const bool is_whole =
      std::max({start.category(), end.category(), step.category()}) <= Category::Integer;
  const DType dtype = options.dtype.value_or(is_whole ? DType::Int64 : DType::Float32);
  require_kernel(dtype, kIntegers | kFloats);
  require_fits(end, DType::Float64);
  for (const Scalar& each : {start, step}) {
    const DType widened = kHalves.contains(dtype) ? DType::Float32 : DType::Float64;
    require_fits(each, is_integer(dtype) ? DType::Int64 : widened);
  }
  const int64_t length = range_length(start, end, step, is_whole && dtype == DType::Int64);
  Tensor range = allocate({}, {length}, options, dtype);
  with_ordered_type(dtype, [&]<typename T>() {
    std::vector<T> values;
    for (int64_t i = 0; i < length; ++i) values.push_back(range_element<T>(start, step, i, dtype));
    range.write(std::move(values));
  });
  return range;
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
  registry.add("empty_strided.default", empty_strided);
  registry.add("scalar_tensor.default", scalar_tensor);
  registry.add("fill.Scalar", fill);
  registry.add("arange.start_step", arange);
}

}  // namespace conform::oracle
