#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// A few tensors of mostly one dtype, each of the sizes that `next_sizes` draws.
template <typename NextSizes>
Value::List tensor_list(Draw& draw, const NextSizes& next_sizes) {
  const DType first = draw.dtype();
  const bool is_mixed = draw.chance(30);
  Value::List tensors(draw.pick({1, 2, 2, 2, 3, 3, 5}));
  for (Value& tensor : tensors) {
    const DType dtype = is_mixed && draw.chance(60) ? draw.dtype() : first;
    tensor = draw.tensor(dtype, next_sizes());
  }
  return tensors;
}

void concatenation(Draw& draw, Call& call) {
  const Dims shape = draw.shape(1);
  const std::int64_t dim = draw.dim(std::ssize(shape));
  call["dim"] = dim;
  call["tensors"] = tensor_list(draw, [&] {
    // A tensor of sizes [0] is let in beside tensors of any shape.
    if (draw.chance(6)) return Dims{0};
    return draw.chance(65) ? with_size_at(shape, dim, draw.size()) : shape;
  });
}

void stacking(Draw& draw, Call& call) {
  const Dims shape = draw.shape(0, 5);
  call["dim"] = draw.dim(std::ssize(shape) + 1);
  call["tensors"] = tensor_list(draw, [&]() -> const Dims& { return shape; });
}

void flipping(Draw& draw, Call& call) {
  const Dims shape = draw.shape();
  call["self"] = draw.tensor(draw.dtype(), shape);
  const auto rank = std::ssize(shape);
  call["dims"] = draw.dims(rank, draw.chance(55) ? draw.between(0, rank) : 1);
}

void repetition(Draw& draw, Call& call) {
  constexpr std::int64_t kMostCopies = 12;
  const Dims shape = draw.shape(0, 5);
  call["self"] = draw.tensor(draw.dtype(), shape);
  Dims repeats(shape.size() + draw.pick({0, 0, 1, 2}), 1);
  for (const std::int64_t dim : draw.permutation(std::ssize(repeats))) {
    repeats[dim] = draw.chance(4) ? 0 : draw.pick({1, 1, 2, 2, 3});
    if (element_count(repeats) > kMostCopies) repeats[dim] = 1;
  }
  call["repeats"] = repeats;
}

/// Squares of pixels move into the channels, or out of them.
void pixel_shuffling(Draw& draw, Call& call) {
  const bool spreads = has(call, "upscale_factor");
  const std::int64_t factor = draw.pick({1, 2, 2, 3});
  Dims sizes(draw.pick({1, 1, 1, 0, 2}));
  for (std::int64_t& size : sizes) size = batch_size(draw);
  for (const std::int64_t multiple :
       spreads ? Dims{factor * factor, 1, 1} : Dims{1, factor, factor}) {
    sizes.push_back(multiple * std::min<std::int64_t>(draw.size(), 3));
  }
  call["self"] = draw.tensor(draw.dtype(), sizes);
  call[spreads ? "upscale_factor" : "downscale_factor"] = factor;
}

void channel_shuffling(Draw& draw, Call& call) {
  Dims sizes = draw.shape(3, 5);
  const std::int64_t groups = draw.between(1, 3);
  sizes[1] = groups * draw.between(1, 3);
  call["self"] = draw.tensor(draw.dtype(), sizes);
  call["groups"] = groups;
}

}  // namespace

void add_rearranging_families(Families& families) {
  families.add({"cat", "concat", "concatenate"}, concatenation);
  families.add({"stack", "_stack"}, stacking);
  families.add({"flip"}, flipping);
  families.add({"repeat"}, repetition);
  families.add({"pixel_shuffle", "pixel_unshuffle"}, pixel_shuffling);
  families.add({"channel_shuffle", "native_channel_shuffle"}, channel_shuffling);
}

}  // namespace conform
