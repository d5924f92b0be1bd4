#include "metaops/rules/reshape.h"

#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

/// The sizes with their one -1 worked out from the number of elements.
Sizes infer_sizes(Context& context, Sizes sizes, Size numel) {
  Size* unknown = nullptr;
  for (Size& size : sizes) {
    if (!context.guard(size == -1)) continue;
    context.require(unknown == nullptr, "only one size can be inferred");
    unknown = &size;
    size = 1;
  }
  context.require(all_at_least(sizes, 0), "a size is negative");
  if (unknown != nullptr) {
    context.require(product(sizes) > 0, "a size cannot be inferred beside a zero");
    *unknown = numel / product(sizes);
  }
  context.require(product(sizes) == numel, "the sizes do not match the number of elements");
  return sizes;
}

/// Dimensions that follow one another in memory, and so can be divided up anew.
struct Run {
  Size numel;
  Size stride;
};

/// The innermost first.
std::vector<Run> runs_of(Context& context, const TensorMeta& tensor) {
  std::vector<Run> runs{{1, tensor.rank() == 0 ? 1 : tensor.strides.back()}};
  for (std::int64_t dim = tensor.rank() - 1; dim >= 0; --dim) {
    const Size size = tensor.sizes[dim];
    if (context.guard(size == 1 || tensor.strides[dim] == runs.back().numel * runs.back().stride)) {
      runs.back().numel *= size;
    } else {
      runs.push_back({size, tensor.strides[dim]});
    }
  }
  return runs;
}

}  // namespace

TensorMeta narrowed(TensorMeta tensor, std::int64_t dim, Size start, Size length) {
  tensor.offset += start * tensor.strides[dim];
  tensor.sizes[dim] = length;
  return tensor;
}

TensorMeta reshaped_view(Context& context, const TensorMeta& self, const Sizes& requested) {
  const Sizes sizes = infer_sizes(context, requested, self.numel());
  if (context.guard(self.is_empty())) {
    if (context.guard(equal(sizes, self.sizes))) return self;
    return view_of(self, sizes, allocate_as(context, self, sizes).strides);
  }
  Sizes strides(sizes.size());
  std::int64_t dim = std::ssize(sizes) - 1;
  for (const Run& run : runs_of(context, self)) {
    Size covered = 1;
    for (; dim >= 0 && context.guard(covered < run.numel || sizes[dim] == 1); --dim) {
      strides[dim] = covered * run.stride;
      covered *= sizes[dim];
    }
    context.require(covered == run.numel, "the strides allow no view of these sizes");
  }
  return view_of(self, sizes, strides);
}

}  // namespace conform::metaops
