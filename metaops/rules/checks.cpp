#include "metaops/rules/checks.h"

#include <algorithm>

#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

std::string_view name_of(const TensorMeta& tensor) {
  return tensor.storage.empty() ? std::string_view("a tensor") : tensor.storage;
}

}  // namespace

std::int64_t wrap_dim(Context& context, std::int64_t dim, std::int64_t rank) {
  const std::int64_t count = std::max<std::int64_t>(rank, 1);
  context.require(dim >= -count && dim < count, "a dimension is out of range");
  return dim < 0 ? dim + count : dim;
}

std::vector<bool> dim_mask(Context& context, const Dims& dims, std::int64_t rank) {
  std::vector<bool> named(std::max<std::int64_t>(rank, 1));
  for (const std::int64_t given : dims) {
    const std::int64_t dim = wrap_dim(context, given, rank);
    context.require(!named[dim], "a dimension is named twice");
    named[dim] = true;
  }
  named.resize(rank);
  return named;
}

void require_rank(Context& context, const TensorMeta& tensor, std::int64_t rank) {
  require_rank(context, tensor, rank, rank);
}

void require_rank(Context& context, const TensorMeta& tensor, std::int64_t least,
                  std::int64_t most) {
  context.require(tensor.rank() >= least && tensor.rank() <= most, name_of(tensor),
                  " has the wrong number of dimensions");
}

void require_sizes(Context& context, const TensorMeta& tensor, const Sizes& sizes) {
  context.require(equal(tensor.sizes, sizes), name_of(tensor), " has the wrong sizes");
}

void require_same_device(Context& context, const Operands& operands) {
  for (const TensorMeta* tensor : operands) {
    context.require(tensor->device == operands.front().device, "tensors lie on different devices");
  }
}

void require_alike(Context& context, const Operands& operands) {
  require_same_device(context, operands);
  for (const TensorMeta* tensor : operands) {
    context.require(tensor->dtype == operands.front().dtype, "tensors have different dtypes");
  }
}

void require_has_data(Context& context, const TensorMeta& source, Device destination) {
  context.require(source.device != Device::meta() || destination == Device::meta(),
                  "a meta tensor has no data to copy");
}

void require_no_overlap(Context& context, const TensorMeta& written) {
  context.require(!is_expanded(written), "elements of the written tensor share a memory location");
}

}  // namespace conform::metaops
