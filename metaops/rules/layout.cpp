#include "metaops/rules/layout.h"

#include <limits>
#include <numeric>

#include "metaops/refusal.h"

namespace conform::metaops {
namespace {

bool has_rank_for(std::int64_t rank, MemoryFormat format) {
  if (format == MemoryFormat::ChannelsLast) return rank == 4;
  return format != MemoryFormat::ChannelsLast3d || rank == 5;
}

enum class Placement { Inside, Outside, Undecided };

/// Where dimension `a` belongs, seen from `b`.
Placement place(Context& context, const Sizes& sizes, const std::vector<Sizes>& stride_lists,
                std::int64_t a, std::int64_t b) {
  for (const Sizes& strides : stride_lists) {
    if (context.guard(strides[a] == 0 || strides[b] == 0)) continue;
    if (context.guard(strides[a] < strides[b])) return Placement::Inside;
    if (context.guard(strides[a] > strides[b] || sizes[a] > sizes[b])) return Placement::Outside;
  }
  return Placement::Undecided;
}

Condition has_channels_last_strides(const TensorMeta& tensor, MemoryFormat format) {
  const Size channel_stride = tensor.strides[1];
  Condition rising = channel_stride != 0 && !tensor.is_empty();
  Size reach = 0;
  for (const std::int64_t dim : dim_order(tensor.rank(), format)) {
    // With one channel and one pixel of equal strides, both formats fit, and row-major wins.
    if (dim == 0) rising = rising && reach != channel_stride;
    rising = rising && tensor.strides[dim] >= reach;
    reach = tensor.strides[dim] * tensor.sizes[dim];
  }
  return rising;
}

}  // namespace

DimOrder dim_order(std::int64_t rank, MemoryFormat format) {
  if (format == MemoryFormat::Preserve) reject("there is no memory format to preserve");
  if (!has_rank_for(rank, format)) reject("the memory format needs another rank");
  if (format == MemoryFormat::ChannelsLast) return {1, 3, 2, 0};
  if (format == MemoryFormat::ChannelsLast3d) return {1, 4, 3, 2, 0};
  DimOrder order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

DimOrder dim_order(Context& context, const Sizes& sizes, const std::vector<Sizes>& stride_lists) {
  DimOrder order = dim_order(std::ssize(sizes), MemoryFormat::Contiguous);
  // Placement is no strict order, so the result depends on the algorithm: each dimension in turn
  // moves inwards, jumping over those that it is undecided about.
  for (std::size_t next = 1; next < order.size(); ++next) {
    std::size_t moving = next;
    for (std::size_t inner = next; inner-- > 0;) {
      const Placement placement = place(context, sizes, stride_lists, order[inner], order[moving]);
      if (placement == Placement::Inside) break;
      if (placement == Placement::Undecided) continue;
      std::swap(order[inner], order[moving]);
      moving = inner;
    }
  }
  return order;
}

Sizes dense_strides(const Sizes& sizes, const DimOrder& order) {
  Sizes strides(sizes.size(), 1);
  for (std::size_t i = 1; i < order.size(); ++i) {
    strides[order[i]] = strides[order[i - 1]] * max(sizes[order[i - 1]], 1);
  }
  return strides;
}

Condition is_dense_in(const TensorMeta& tensor, const DimOrder& order) {
  Condition dense = true;
  Size expected = 1;
  for (const std::int64_t dim : order) {
    dense = dense && (tensor.sizes[dim] == 1 || tensor.strides[dim] == expected);
    expected *= tensor.sizes[dim];
  }
  return dense;
}

Condition is_contiguous(const TensorMeta& tensor, MemoryFormat format) {
  if (!has_rank_for(tensor.rank(), format)) return false;
  if (format == MemoryFormat::ChannelsLast || format == MemoryFormat::ChannelsLast3d) {
    return is_dense_in(tensor, dim_order(tensor.rank(), format));
  }
  return tensor.is_empty() ||
         is_dense_in(tensor, dim_order(tensor.rank(), MemoryFormat::Contiguous));
}

bool is_dense(Context& context, const TensorMeta& tensor) {
  if (context.guard(is_contiguous(tensor))) return true;
  DimOrder order;
  for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
    if (context.guard(tensor.sizes[dim] == 1)) continue;
    auto at = order.begin();
    while (at != order.end() && context.guard(tensor.strides[*at] < tensor.strides[dim])) ++at;
    order.insert(at, dim);
  }
  return context.guard(is_dense_in(tensor, order));
}

Condition is_expanded(const TensorMeta& tensor) {
  Condition repeats = false;
  for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
    repeats = repeats || (tensor.sizes[dim] > 1 && tensor.strides[dim] == 0);
  }
  return repeats && !tensor.is_empty();
}

MemoryFormat suggested_format(Context& context, const TensorMeta& tensor) {
  for (const MemoryFormat format : {MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d}) {
    if (has_rank_for(tensor.rank(), format) &&
        context.guard(has_channels_last_strides(tensor, format))) {
      return format;
    }
  }
  return MemoryFormat::Contiguous;
}

Size storage_end(const TensorMeta& tensor) {
  Size end = tensor.offset + 1;
  for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
    end += (tensor.sizes[dim] - 1) * tensor.strides[dim];
  }
  return end;
}

TensorMeta allocate(Context& context, const Sizes& sizes, const Sizes& strides, DType dtype,
                    Device device) {
  context.require(all_at_least(sizes, 0), "a size is negative");
  context.require(product(sizes) <= std::numeric_limits<std::int64_t>::max() / byte_size(dtype),
                  "the storage size overflows int64");
  return {.dtype = dtype, .device = device, .sizes = sizes, .strides = strides};
}

TensorMeta allocate(Context& context, const Sizes& sizes, DType dtype, Device device,
                    MemoryFormat format) {
  const Sizes strides = dense_strides(sizes, dim_order(std::ssize(sizes), format));
  return allocate(context, sizes, strides, dtype, device);
}

TensorMeta allocate_as(Context& context, const TensorMeta& model, const Sizes& sizes,
                       MemoryFormat format) {
  return allocate(context, sizes, model.dtype, model.device, format);
}

TensorMeta allocate_like(Context& context, const TensorMeta& model, MemoryFormat format,
                         const Options& options) {
  const DType dtype = options.dtype.value_or(model.dtype);
  const Device device = options.device.value_or(model.device);
  if (format != MemoryFormat::Preserve)
    return allocate(context, model.sizes, dtype, device, format);
  const Sizes strides =
      is_dense(context, model)
          ? model.strides
          : dense_strides(model.sizes, dim_order(context, model.sizes, {model.strides}));
  return allocate(context, model.sizes, strides, dtype, device);
}

TensorMeta clone_with_strides(Context& context, const TensorMeta& tensor) {
  if (context.guard(is_expanded(tensor))) return allocate_like(context, tensor);
  TensorMeta clone = tensor;
  clone.storage.clear();
  return clone;
}

TensorMeta converted(Context& context, const TensorMeta& tensor, DType dtype) {
  if (tensor.dtype == dtype) return tensor;
  return allocate_like(context, tensor, MemoryFormat::Preserve, {.dtype = dtype});
}

TensorMeta made_contiguous(Context& context, const TensorMeta& tensor, MemoryFormat format) {
  if (context.guard(is_contiguous(tensor, format))) return tensor;
  return allocate_like(context, tensor, format);
}

TensorMeta view_of(const TensorMeta& base, Sizes sizes, Sizes strides) {
  TensorMeta view = base;
  view.sizes = std::move(sizes);
  view.strides = std::move(strides);
  return view;
}

}  // namespace conform::metaops
