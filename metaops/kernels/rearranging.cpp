// Operators that copy elements to other places, as sizes alone decide.

#include <algorithm>

#include "metaops/kernels/families.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

MemoryFormat common_format(Context& context, const std::vector<TensorMeta>& tensors) {
  const MemoryFormat format = suggested_format(context, tensors.front());
  const bool is_shared = std::ranges::all_of(tensors, [&](const TensorMeta& tensor) {
    return suggested_format(context, tensor) == format;
  });
  return is_shared ? format : MemoryFormat::Contiguous;
}

TensorMeta cat(Context& context, const std::vector<TensorMeta>& tensors, std::int64_t dim) {
  context.require(!tensors.empty(), "there is nothing to concatenate");
  require_same_device(context, tensors);
  std::optional<Sizes> sizes;
  for (const TensorMeta& tensor : tensors) {
    context.require(tensor.rank() > 0, "0-d tensors cannot be concatenated");
    // For old programs' sake, an empty vector goes with tensors of any shape.
    if (context.guard(equal(tensor.sizes, {0}))) continue;
    dim = wrap_dim(context, dim, tensor.rank());
    Sizes joined = tensor.sizes;
    if (sizes) {
      require_rank(context, tensor, std::ssize(*sizes));
      joined[dim] = (*sizes)[dim];
      context.require(equal(joined, *sizes), "the tensors differ in another dimension");
      joined[dim] += tensor.sizes[dim];
    }
    sizes = joined;
  }
  return allocate(context, sizes.value_or(Sizes{0}), result_type(tensors), tensors.front().device,
                  common_format(context, tensors));
}

TensorMeta flip(Context& context, const TensorMeta& self, const Dims& dims) {
  dim_mask(context, dims, self.rank());
  return allocate_like(context, self);
}

TensorMeta repeat(Context& context, const TensorMeta& self, const Sizes& repeats) {
  const std::int64_t added = std::ssize(repeats) - self.rank();
  context.require(added >= 0, "a count is needed for each dimension");

  Sizes sizes = repeats;
  for (std::int64_t dim = 0; dim < self.rank(); ++dim) sizes[added + dim] *= self.sizes[dim];
  return allocate_as(context, self, sizes);
}

}  // namespace

void add_rearranging(KernelTable& table) {
  table.set("cat", cat);
  table.set("flip", flip);
  table.set("repeat", repeat);
}

}  // namespace conform::metaops
