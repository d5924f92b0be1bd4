#include <algorithm>

#include "oracle/ops/ops.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// Channels last only if every tensor looks so.
MemoryFormat shared_format(const std::vector<Tensor>& tensors) {
  const MemoryFormat format = tensors.front().suggested_format();
  const auto agrees = [&](const Tensor& tensor) { return tensor.suggested_format() == format; };
  return std::all_of(tensors.begin(), tensors.end(), agrees) ? format : MemoryFormat::Contiguous;
}

Dims joined_sizes(const std::vector<Tensor>& parts, int64_t dim) {
  Dims sizes = parts.front().sizes;
  int64_t length = 0;
  for (const Tensor& part : parts) {
    require(part.sizes.size() == sizes.size(), "the tensors differ in rank");
    sizes[dim] = part.sizes[dim];
    require(part.sizes == sizes, "the tensors differ in size off the joined dimension");
    length = checked_add(length, part.sizes[dim]);
  }
  sizes[dim] = length;
  return sizes;
}

Tensor cat(const std::vector<Tensor>& tensors, int64_t dim) {
  require(!tensors.empty(), "there are no tensors to join");
  const Device device = common_device({tensors.begin(), tensors.end()});
  DType dtype = DType::Bool;
  std::vector<Tensor> parts;
  for (const Tensor& tensor : tensors) {
    require(tensor.rank() > 0, "a 0-d tensor cannot be joined");
    dtype = promote(dtype, tensor.dtype);
    // A tensor of sizes [0] goes with any other, as it did before tensors could be empty otherwise.
    if (tensor.sizes != Dims{0}) parts.push_back(tensor);
  }
  if (parts.empty()) return Tensor::empty(Dims{0}, dtype, device);

  dim = wrap_dim(dim, parts.front().rank());
  Tensor result = Tensor::empty(joined_sizes(parts, dim), dtype, device, shared_format(tensors));
  int64_t start = 0;
  for (const Tensor& part : parts) {
    result.narrowed(dim, start, part.sizes[dim]).copy_from(part);
    start += part.sizes[dim];
  }
  return result;
}

Tensor flip(const Tensor& self, const Dims& dims) {
  Tensor backwards = self;
  for (const int64_t dim : wrap_dims(dims, self.rank())) {
    if (self.numel() <= 1 || self.sizes[dim] == 1) continue;
    backwards.offset += (self.sizes[dim] - 1) * self.strides[dim];
    backwards.strides[dim] = -self.strides[dim];
  }
  Tensor result = self.empty_like();
  result.copy_from(backwards);
  return result;
}

Tensor repeat(const Tensor& self, const Dims& repeats) {
  require(std::ssize(repeats) >= self.rank(), "fewer repeats are given than there are dimensions");
  const Tensor source = self.expanded(broadcast_sizes(self.sizes, Dims(repeats.size(), 1)));
  Dims sizes;
  Layout tiles;  // each dimension in two: which copy, and where in that copy
  for (int64_t dim = 0; dim < source.rank(); ++dim) {
    sizes.push_back(checked_multiply(repeats[dim], source.sizes[dim]));
    tiles.sizes.insert(tiles.sizes.end(), {repeats[dim], source.sizes[dim]});
    tiles.strides.insert(tiles.strides.end(), {0, source.strides[dim]});
  }
  Tensor result = self.new_empty(sizes);
  if (result.numel() > 0) {
    result.view(Layout::packed(tiles.sizes), 0).copy_from(self.view(tiles, self.offset));
  }
  return result;
}

}  // namespace

void register_rearranging(Registry& registry) {
  registry.add("cat.default", cat);
  registry.add("flip.default", flip);
  registry.add("repeat.default", repeat);
}

}  // namespace conform::oracle
