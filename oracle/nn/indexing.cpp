#include <algorithm>

#include "oracle/nn/nn.h"
#include "oracle/nn/placement.h"
#include "oracle/nn/windows.h"
#include "oracle/ops/views.h"
#include "oracle/pointwise.h"

// NumPy's advanced indexing.

namespace conform::oracle {
namespace {

using Indices = std::vector<OptionalTensor>;

/// Its result is column-major.
Tensor nonzero(const Tensor& self) {
  const std::vector<Complex> values = self.values<Complex>();
  Dims found;
  for (int64_t i = 0; i < self.numel(); ++i) {
    if (values[i].value() != 0.0) found.push_back(i);
  }
  const Tensor columns = Tensor::empty({self.rank(), std::ssize(found)}, DType::Int64, self.device);
  std::vector<Int> coordinates;
  const Layout packed = Layout::packed(self.sizes);
  for (int64_t dim = 0; dim < self.rank(); ++dim) {
    for (const int64_t i : found)
      coordinates.emplace_back(i / packed.strides[dim] % self.sizes[dim]);
  }
  columns.write(coordinates);
  return columns.permuted({1, 0});
}

bool is_mask(const Tensor& index) {
  return index.dtype == DType::Bool || index.dtype == DType::UInt8;
}

/// The elements that a list of indices picks from a tensor.
class Picks {
 public:
  Picks(const Tensor& self, const Indices& indices) : self_(self) {
    require(std::ssize(indices) <= self.rank(), "there are more indices than dimensions");
    int64_t dim = 0;
    for (const OptionalTensor& index : indices) dim += index ? add_index(*index, dim) : 1;
    require(!dims_.empty() || self.numel() == 0, "no dimension is indexed");
    require(dim <= self.rank(), "there are more indices than dimensions");
    // Indexed dimensions that are not adjacent give up their place for the front.
    const bool are_adjacent =
        !dims_.empty() && dims_.back() - dims_.front() + 1 == std::ssize(dims_);
    place_ = are_adjacent ? dims_.front() : 0;
    for (const int64_t each : dims_) {
      require(self.sizes[each] > 0 || has_dim(shape_, 0), "an empty dimension is indexed");
    }
  }

  Dims sizes() const { return unindexed(self_).sizes; }

  /// The result follows the tensor and then the indices, like that of a pointwise operator.
  Layout layout() const {
    std::vector<Tensor> guides{self_.view(unindexed(self_), 0)};
    for (const Tensor& index : indices_) {
      guides.push_back(placed(index.expanded(shape_).to(DType::Int64)));
    }
    return pointwise_layout(guides);
  }

  /// The row-major position of each picked element.
  Dims elements() const {
    const Layout packed = Layout::packed(self_.sizes);
    const Layout rest = unindexed(packed);
    if (rest.numel() > kMaxAllocated) decline("too many elements are picked");
    Dims elements = storage_positions(rest.sizes, rest.strides, 0);
    for (std::size_t i = 0; i < dims_.size(); ++i) {
      const int64_t size = self_.sizes[dims_[i]];
      const Dims indices = placed(indices_[i]).expanded(rest.sizes).integers();
      require_within(indices, -size, size);
      for (std::size_t j = 0; j < indices.size(); ++j) {
        elements[j] += (indices[j] + size) % size * packed.strides[dims_[i]];
      }
    }
    return elements;
  }

 private:
  /// Returns the number of dimensions that the index takes up.
  int64_t add_index(const Tensor& index, int64_t dim) {
    if (!index.device.is_cpu()) common_device({self_, index});
    if (!is_mask(index)) {
      require_index_dtype(index.dtype);
      shape_ = broadcast_sizes(shape_, index.sizes);
      dims_.push_back(dim);
      indices_.push_back(index);
      return 1;
    }
    const Tensor coordinates = nonzero(index);
    for (int64_t axis = 0; axis < index.rank(); ++axis) {
      require(index.sizes[axis] == self_.size(dim + axis),
              "a mask differs from the tensor in size");
      add_index(select(coordinates, 1, axis), dim + axis);
    }
    return index.rank();
  }

  /// The layout with the indices' shape, at a stride of zero, instead of the indexed dimensions.
  Layout unindexed(const Layout& layout) const {
    Dims kept = all_dims(layout.rank());
    std::erase_if(kept, [&](int64_t dim) { return has_dim(dims_, dim); });
    Layout result{picked(layout.sizes, kept), picked(layout.strides, kept)};
    result.sizes.insert(result.sizes.begin() + place_, shape_.begin(), shape_.end());
    result.strides.insert(result.strides.begin() + place_, shape_.size(), 0);
    return result;
  }

  /// The index with its dimensions where they are in the result. As in any view of PyTorch's, one
  /// of size 1 gets the stride that would follow those after it, and that bears on the layout.
  Tensor placed(const Tensor& index) const {
    const Tensor expanded = index.expanded(shape_);
    Layout layout{Dims(self_.rank() - dims_.size(), 1), {}};
    layout.sizes.insert(layout.sizes.begin() + place_, shape_.begin(), shape_.end());
    layout.strides.resize(layout.sizes.size());
    int64_t next = shape_.empty() ? 1 : expanded.strides.back();
    for (int64_t dim = layout.rank() - 1; dim >= 0; --dim) {
      layout.strides[dim] = layout.sizes[dim] == 1 ? next : expanded.strides[dim - place_];
      next = checked_multiply(layout.strides[dim], layout.sizes[dim]);
    }
    return index.view(layout, index.offset);
  }

  Tensor self_;
  Dims dims_;  ///< the indexed ones
  std::vector<Tensor> indices_;
  Dims shape_;         ///< that the indices broadcast to
  int64_t place_ = 0;  ///< where that shape starts in the result
};

Tensor index(const Tensor& self, const Indices& indices) {
  require(!indices.empty(), "there is no index");
  const Picks picks(self, indices);
  Tensor output = Tensor::empty(picks.layout(), self.dtype, self.device);
  output.gather_from(self, picks.elements());
  return output;
}

/// The mask, if it is the only index.
OptionalTensor lone_mask(Indices indices) {
  std::erase_if(indices, [](const OptionalTensor& index) { return !index; });
  return indices.size() == 1 && is_mask(*indices[0]) ? indices[0] : std::nullopt;
}

/// A single element as a Python number.
Scalar item(const Tensor& tensor) {
  if (!is_inexact(tensor.dtype)) return tensor.integers()[0];
  const std::complex<double> value = tensor.values<Complex>()[0].value();
  return is_complex(tensor.dtype) ? Scalar(value) : Scalar(value.real());
}

/// One value under one mask is filled in as a number, and so may have any dtype and rank.
void fill_masked(const Tensor& output, const Indices& indices, const Tensor& mask,
                 const Scalar& value) {
  require(std::ssize(indices) <= output.rank(), "there are more indices than dimensions");
  require(mask.dtype == DType::Bool, "a mask for a single value must be bool");
  require_fits(value, output.dtype);
  const Dims targets = mask.rank() > 0 ? Picks(output, indices).elements()
                                       : all_dims(item(mask).to_bool() ? output.numel() : 0);
  const Tensor element = output.new_empty({});
  element.fill(value);
  place(output, targets, element.expanded({std::ssize(targets)}), {});
}

Tensor index_put(const Tensor& self, const Indices& indices, const Tensor& values,
                 bool accumulate) {
  Tensor output = self.empty_like();
  output.copy_from(self);
  const OptionalTensor mask = lone_mask(indices);
  const bool is_number = values.numel() == 1 && values.device.is_cpu();
  if (mask && mask->device == self.device && is_number && !accumulate) {
    fill_masked(output, indices, *mask, item(values));
    return output;
  }
  if (values.rank() > 0) common_device({self, values});
  require(values.dtype == self.dtype, "the values and the tensor differ in dtype");
  const Picks picks(self, indices);
  place(output, picks.elements(), values.expanded(picks.sizes()),
        {.combine = accumulate ? Combine::Sum : Combine::Replace, .sums_in_dtype = true});
  return output;
}

}  // namespace

void register_indexing(Registry& registry) {
  registry.add("index.Tensor", index);
  registry.add("index_put.default", index_put);
  registry.add("nonzero.default", nonzero);
}

}  // namespace conform::oracle
