#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// In PyTorch's numbering.
enum class Mode { Reflect, Replicate, Circular, Constant };
constexpr const char* kModeNames[] = {"reflect", "replicate", "circular", "constant"};

/// Sets the amounts before and after each of the last `count` dimensions, from the last one on.
/// A negative amount cuts elements off. Returns the sizes of the result.
Dims draw_amounts(Draw& draw, Call& call, Mode mode, Dims sizes, std::int64_t count) {
  const bool cuts = draw.chance(25);
  Dims amounts;
  for (std::int64_t back = 1; back <= count; ++back) {
    std::int64_t& size = sizes.end()[-back];
    std::int64_t most = count > 2 ? 2 : 3;
    if (mode == Mode::Reflect) most = std::min(most, size - 1);
    if (mode == Mode::Circular) most = std::min(most, size);
    std::int64_t spare = mode == Mode::Constant ? size : size - 1;
    for (int side = 0; side < 2; ++side) {
      const bool is_cut = cuts && draw.chance(40);
      const std::int64_t amount = draw.between(0, is_cut ? std::min<std::int64_t>(spare, 2) : most);
      amounts.push_back(is_cut ? -amount : amount);
      if (is_cut) spare -= amount;
    }
    size += amounts.end()[-1] + amounts.end()[-2];
  }
  call[has(call, "pad") ? "pad" : "padding"] = amounts;
  return sizes;
}

void pad_with_constant(Draw& draw, Call& call) {
  const DType dtype = draw.dtype();
  const Dims shape = draw.shape(0, 5);
  call["self"] = draw.tensor(dtype, shape);
  const std::int64_t most = std::min<std::int64_t>(std::ssize(shape), 3);
  const std::int64_t count =
      draw.chance(5) ? 0 : draw.between(std::min<std::int64_t>(most, 1), most);
  draw_amounts(draw, call, Mode::Constant, shape, count);
  if (!draw.chance(65)) return;
  const Scalar value = draw.scalar(dtype);
  call["value"] = type_of(call, "value").base == BaseType::Float ? value.to_double() : value;
}

Family padding(Mode mode) {
  return [mode](Draw& draw, Call& call) {
    if (mode == Mode::Constant) return pad_with_constant(draw, call);
    const Operands operands{draw, call,
                            draw.dtype(is_backward(call) ? DTypes::Inexact : DTypes::Numeric)};
    const std::int64_t rank = spatial_rank(call) > 0 ? spatial_rank(call) : draw.between(1, 3);
    Dims image(rank);
    for (std::int64_t& size : image) size = draw.between(1, rank == 3 ? 4 : 6);
    if (rank < 3 && draw.chance(8)) image.back() = draw.pick({8, 16, 17, 33});
    const Dims sizes = joined(batch_and_channels(draw, image, /*may_be_unbatched=*/true), image);
    operands.set({"self"}, sizes);
    operands.set({"grad_output"}, draw_amounts(draw, call, mode, sizes, rank));
  };
}

void padding_by_mode(Draw& draw, Call& call) {
  const std::int64_t mode = draw.between(0, 3);
  padding(static_cast<Mode>(mode))(draw, call);
  call["mode"] = type_of(call, "mode").is_integer() ? Value(mode) : kModeNames[mode];
}

}  // namespace

void add_padding_families(Families& families) {
  families.add({"constant_pad_nd"}, padding(Mode::Constant));
  families.add(
      {"reflection_pad1d", "reflection_pad2d", "reflection_pad3d", "reflection_pad1d_backward",
       "reflection_pad2d_backward", "reflection_pad3d_backward"},
      padding(Mode::Reflect));
  families.add(
      {"replication_pad1d", "replication_pad2d", "replication_pad3d", "replication_pad1d_backward",
       "replication_pad2d_backward", "replication_pad3d_backward"},
      padding(Mode::Replicate));
  families.add({"_pad_circular"}, padding(Mode::Circular));
  families.add({"pad", "_pad_enum"}, padding_by_mode);
}

}  // namespace conform
