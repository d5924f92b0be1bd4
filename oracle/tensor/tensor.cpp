#include "oracle/tensor/tensor.h"

#include <algorithm>

#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

void require_allocatable(const Layout& layout, int64_t offset, DType dtype) {
  require_standard(dtype);
  require(layout.sizes.size() == layout.strides.size(), "sizes and strides differ in length");
  for (int64_t dim = 0; dim < layout.rank(); ++dim) {
    require(layout.sizes[dim] >= 0, "a size is negative");
    require(layout.strides[dim] >= 0 || layout.sizes[dim] == 1 || layout.numel() == 0,
            "a stride is negative");
  }
  const int64_t end = checked_add(offset, layout.extent());
  checked_multiply(end, byte_size(dtype));
  if (std::max(end, layout.numel()) > kMaxAllocated) decline("a result is too large to allocate");
}

Dims repeated_positions(Dims positions) {
  std::sort(positions.begin(), positions.end());
  Dims repeated;
  for (std::size_t i = 1; i < positions.size(); ++i) {
    if (positions[i] == positions[i - 1]) repeated.push_back(positions[i]);
  }
  return repeated;
}

/// The elements on their way into a tensor of `dtype`: to leave their own, they are rounded to it.
Numbers leaving(const Tensor& source, DType dtype) {
  if (source.dtype == dtype) return source.load();
  return with_number_type(source.dtype,
                          [&]<typename T>() -> Numbers { return source.values<T>(); });
}

}  // namespace

Tensor Tensor::empty(Layout layout, DType dtype, Device device) {
  require_allocatable(layout, 0, dtype);
  auto storage = std::make_shared<Storage>(dtype, layout.extent());
  return {std::move(layout), dtype, device, 0, std::move(storage)};
}

Tensor Tensor::empty(const Dims& sizes, DType dtype, Device device, MemoryFormat format) {
  return empty(Layout::packed(sizes, format), dtype, device);
}

Tensor Tensor::number(const Scalar& value) {
  Tensor tensor = empty(Dims{}, widest_dtype(value.category()), Device{});
  tensor.write(numbers_of({value}, tensor.dtype));
  tensor.is_number = true;
  return tensor;
}

Tensor Tensor::new_empty(const Dims& sizes, MemoryFormat format) const {
  return empty(sizes, dtype, device, format);
}

Tensor Tensor::empty_like(MemoryFormat format) const {
  return empty(of_copy(format), dtype, device);
}

Dims Tensor::positions() const {
  if (numel() > kMaxAllocated) decline("a tensor has too many elements");
  return storage_positions(sizes, strides, offset);
}

Numbers Tensor::load() const { return storage->load(positions()); }

template <typename T>
std::vector<T> Tensor::values() const {
  const DType widest = std::is_same_v<T, Int> ? DType::Int64 : DType::Float64;
  const auto read = [&](const auto& numbers) {
    std::vector<T> values;
    values.reserve(numbers.size());
    for (const auto& number : numbers) {
      values.push_back(convert<T>(stored_in(number, dtype), widest));
    }
    return values;
  };
  return std::visit(read, load());
}

template std::vector<Int> Tensor::values() const;
template std::vector<Real> Tensor::values() const;
template std::vector<Complex> Tensor::values() const;

Dims Tensor::integers() const {
  Dims integers;
  for (const Int& number : values<Int>()) integers.push_back(number.value);
  return integers;
}

void Tensor::write(const Numbers& numbers) const {
  const Dims places = positions();
  storage->store(places, numbers);
  storage->has_values = true;
  if (is_dense()) return;
  const Dims contested = repeated_positions(places);
  storage->store(contested, unknown_numbers(std::ssize(contested), dtype));
}

void Tensor::fill(const Scalar& value) const {
  // PyTorch stores a lone half-precision element by way of double, and lets it overflow.
  require_fits(value, numel() == 1 && kHalves.contains(dtype) ? DType::Float64 : dtype);
  const Dims places = positions();
  const Tensor source = number(value);
  storage->store(places, source.storage->load(Dims(places.size(), 0)));
  storage->has_values = true;
}

void Tensor::copy_from(const Tensor& source) const {
  const Tensor broadcast = source.expanded(sizes);
  if (source.has_values()) {
    write(leaving(broadcast, dtype));
  } else if (numel() > 0) {
    storage->has_values = false;
  }
}

void Tensor::gather_from(const Tensor& source, const Dims& indices) const {
  if (!source.has_values()) return;
  const Tensor converted = source.to(dtype);
  const Dims sources = converted.positions();
  const Dims targets = positions();
  Dims from;
  Dims to;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (indices.at(i) < 0) continue;
    from.push_back(sources.at(indices[i]));
    to.push_back(targets[i]);
  }
  storage->store(to, converted.storage->load(from));
  storage->has_values = true;
}

void Tensor::resize(const Layout& layout) {
  require_allocatable(layout, offset, dtype);
  static_cast<Layout&>(*this) = layout;
  if (numel() > 0) storage->grow_to(offset + extent());
}

Tensor Tensor::view(Layout layout, int64_t offset) const {
  return {std::move(layout), dtype, device, offset, storage};
}

Tensor Tensor::expanded(const Dims& sizes) const {
  const int64_t added = std::ssize(sizes) - rank();
  require(added >= 0, "a tensor cannot be broadcast to a lower rank");
  Layout layout{sizes, Dims(sizes.size(), 0)};
  for (int64_t dim = 0; dim < rank(); ++dim) {
    const bool kept = this->sizes[dim] == sizes[added + dim];
    require(kept || this->sizes[dim] == 1, "a tensor cannot be broadcast to these sizes");
    if (kept) layout.strides[added + dim] = strides[dim];
  }
  return view(std::move(layout), offset);
}

Tensor Tensor::permuted(const Dims& order) const {
  Layout layout;
  for (const int64_t dim : order) {
    layout.sizes.push_back(sizes[dim]);
    layout.strides.push_back(strides[dim]);
  }
  return view(std::move(layout), offset);
}

Tensor Tensor::with_dims_last(const Dims& dims) const {
  if (rank() == 0) return *this;
  Dims order = all_dims(rank());
  std::erase_if(order, [&](int64_t dim) { return has_dim(dims, dim); });
  order.insert(order.end(), dims.begin(), dims.end());
  return permuted(order);
}

Tensor Tensor::narrowed(int64_t dim, int64_t start, int64_t length, int64_t step) const {
  Layout layout = *this;
  layout.sizes[dim] = length == 0 ? 0 : (length - 1) / step + 1;
  layout.strides[dim] = checked_multiply(strides[dim], step);
  return view(layout, checked_add(offset, checked_multiply(start, strides[dim])));
}

Tensor Tensor::to(DType dtype) const {
  if (dtype == this->dtype) return *this;
  Tensor copy = empty(of_copy(MemoryFormat::Preserve), dtype, device);
  copy.copy_from(*this);
  return copy;
}

Tensor Tensor::rounded_to(DType dtype) const {
  if (dtype == this->dtype || !is_inexact(dtype) || !has_values()) return to(dtype);
  std::vector<Complex> numbers = values<Complex>();
  if (!is_inexact(this->dtype) && working_format(dtype) == DType::Float32) {
    // Straight to float32, since a stop at float64 would round twice.
    const Dims whole = integers();
    for (std::size_t i = 0; i < whole.size(); ++i) {
      numbers[i].re.value = static_cast<float>(whole[i]);
    }
  }
  for (Complex& number : numbers) {
    number.re.value = round_to(dtype, number.re.value);
    number.im.value = round_to(dtype, number.im.value);
  }
  Tensor copy = empty(of_copy(MemoryFormat::Preserve), dtype, device);
  copy.write(std::move(numbers));
  return copy;
}

Device common_device(const std::vector<OptionalTensor>& tensors) {
  std::optional<Device> device;
  for (const OptionalTensor& tensor : tensors) {
    if (!tensor) continue;
    require(!device || *device == tensor->device, "the tensors are on different devices");
    device = tensor->device;
  }
  return device.value_or(Device{});
}

}  // namespace conform::oracle
