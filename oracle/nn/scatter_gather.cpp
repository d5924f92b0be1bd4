#include <map>
#include <utility>

#include "oracle/nn/lanes.h"
#include "oracle/nn/nn.h"
#include "oracle/nn/placement.h"
#include "oracle/tensor/dtypes.h"

// The operators that index one dimension, or go by a mask.

namespace conform::oracle {
namespace {

/// These operators take a 0-d tensor for one of a single element.
Dims lane_sizes(const Tensor& tensor) { return tensor.rank() == 0 ? Dims{1} : tensor.sizes; }

/// For each element of `index`, the one of `self` that has its coordinates but along `dim`.
Dims addressed(const Dims& self_sizes, int64_t dim, const Tensor& index) {
  const Dims sizes = lane_sizes(index);
  require(sizes.size() == self_sizes.size(), "the index and the tensor differ in rank");
  for (int64_t other = 0; other < std::ssize(sizes); ++other) {
    require(other == dim || sizes[other] <= self_sizes[other], "the index exceeds the tensor");
  }
  require_index_dtype(index.dtype);
  const Dims indices = index.integers();
  require_within(indices, 0, self_sizes[dim]);
  Dims strides = Layout::packed(self_sizes).strides;
  const int64_t step = std::exchange(strides[dim], 0);
  Dims elements = storage_positions(sizes, strides, 0);
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] += indices[i] * step;
  return elements;
}

Tensor gather(const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/) {
  common_device({self, index});
  dim = wrap_dim(dim, self.rank());
  Tensor output = self.new_empty(index.sizes);
  if (index.numel() > 0) output.gather_from(self, addressed(lane_sizes(self), dim, index));
  return output;
}

Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  common_device({self, index});
  dim = wrap_dim(dim, self.rank());
  require(index.rank() <= 1, "the index must be a vector");
  require(self.rank() > 0 || index.numel() == 1, "a 0-d tensor takes a single index");
  require_index_dtype(index.dtype);
  Dims sizes = lane_sizes(self);
  require_within(index.integers(), 0, sizes[dim]);
  sizes[dim] = index.numel();
  Tensor output = self.new_empty(self.rank() == 0 ? Dims{} : sizes);
  Layout spread{sizes, Dims(sizes.size(), 0)};
  spread.strides[dim] = index.rank() == 0 ? 0 : index.strides[0];
  output.gather_from(self, addressed(lane_sizes(self), dim, index.view(spread, index.offset)));
  return output;
}

Tensor scatter_with(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                    const Placement& placement) {
  common_device({self, index, source});
  dim = wrap_dim(dim, self.rank());
  require(source.dtype == self.dtype, "the source and the tensor differ in dtype");
  Tensor output = self.new_empty(self.sizes);
  output.copy_from(self);
  if (index.numel() == 0) return output;
  const Dims sizes = lane_sizes(index);
  require(lane_sizes(source).size() == sizes.size(), "the index and the source differ in rank");
  for (std::size_t each = 0; each < sizes.size(); ++each) {
    require(sizes[each] <= lane_sizes(source)[each], "the index exceeds the source");
  }
  const Tensor sent =
      source.rank() == 0 ? source : source.view({sizes, source.strides}, source.offset);
  place(output, addressed(lane_sizes(self), dim, index), sent, placement);
  return output;
}

template <Combine combine>
Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return scatter_with(self, dim, index, source, {combine});
}

Tensor scatter_value(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  const Tensor element = self.new_empty({});
  if (index.numel() > 0) {
    require_fits(value, self.dtype);
    element.fill(value);
  }
  return scatter_with(self, dim, index, element.expanded(index.sizes), {});
}

Tensor scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                      const std::string& reduce, bool include_self) {
  static const std::map<std::string, Combine> kNames{
      {"sum", Combine::Sum},      {"prod", Combine::Product}, {"mean", Combine::Mean},
      {"amax", Combine::Maximum}, {"max", Combine::Maximum},  {"amin", Combine::Minimum},
      {"min", Combine::Minimum}};
  require(kNames.contains(reduce), "the reduction is unknown");
  const Combine combine = kNames.at(reduce);
  Tensor output = scatter_with(self, dim, index, source, {combine, include_self});
  if (combine == Combine::Mean) require_kernel(self.dtype, kIntegers | kInexact);
  if (combine >= Combine::Maximum && index.numel() > 0) require_kernel(self.dtype, kOrdered);
  return output;
}

Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  common_device({self, mask, source});
  require(mask.dtype == DType::Bool, "the mask must be bool");
  require(source.dtype == self.dtype, "the source and the tensor differ in dtype");
  Tensor output = self.new_empty(broadcast_sizes(self.sizes, mask.sizes));
  Dims picks = mask.expanded(output.sizes).integers();
  int64_t taken = 0;
  for (int64_t& pick : picks) pick = pick != 0 ? taken++ : -1;
  require(taken <= source.numel(), "the source has fewer elements than the mask selects");
  output.copy_from(self);
  output.gather_from(source, picks);
  return output;
}

Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                 bool /*scale_grad_by_freq*/, bool /*sparse*/) {
  common_device({weight, indices});
  require(weight.rank() == 2, "the weight must be 2-d");
  require_index_dtype(indices.dtype);
  const Dims rows = indices.integers();
  require_within(rows, 0, weight.sizes[0]);
  const int64_t width = weight.sizes[1];
  Dims sizes = indices.sizes;
  sizes.push_back(width);
  Tensor output = weight.new_empty(sizes);
  Dims elements(output.numel());
  for (int64_t i = 0; i < output.numel(); ++i) elements[i] = rows[i / width] * width + i % width;
  output.gather_from(weight, elements);
  return output;
}

}  // namespace

void register_scatter_gather(Registry& registry) {
  registry.add("embedding.default", embedding);
  registry.add("gather.default", gather);
  registry.add("index_select.default", index_select);
  registry.add("masked_scatter.default", masked_scatter);
  registry.add("scatter.src", scatter<Combine::Replace>);
  registry.add("scatter.value", scatter_value);
  registry.add("scatter_add.default", scatter<Combine::Sum>);
  registry.add("scatter_reduce.two", scatter_reduce);
}

}  // namespace conform::oracle
