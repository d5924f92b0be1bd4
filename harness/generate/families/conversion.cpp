#include "harness/generate/families/families.h"

namespace conform {
namespace {

Value memory_format(Draw& draw, std::int64_t rank, bool can_preserve) {
  if (rank == 4 && draw.chance(40)) return "channels_last";
  if (rank == 5 && draw.chance(40)) return "channels_last_3d";
  if (!draw.chance(45)) return None{};
  return can_preserve && draw.chance(50) ? "preserve_format" : "contiguous_format";
}

/// The arguments that say what tensor to make: its dtype, layout, device and memory format.
void tensor_options(Draw& draw, Call& call, DType dtype, std::int64_t rank) {
  if (const auto index = call.schema->find("dtype")) {
    if (!call.schema->arguments[*index].type.optional || draw.chance(55)) {
      call["dtype"] = dtype = draw.chance(25) ? dtype : draw.dtype();
    }
  }
  if (draw.chance(15)) set_if_present(call, "layout", "strided");
  if (draw.chance(30)) set_if_present(call, "device", Device{});
  if (draw.chance(10)) set_if_present(call, "pin_memory", false);
  set_if_present(call, "non_blocking", draw.chance(15));
  set_if_present(call, "copy", draw.chance(30));
  set_if_present(call, "memory_format", memory_format(draw, rank, !has(call, "size")));
  set_if_present(call, "fill_value", draw.scalar(dtype));
}

/// A new tensor like `self`, or of the given size.
void construction(Draw& draw, Call& call) {
  const DType dtype = draw.dtype();
  const Dims shape = draw.shape();
  set_if_present(call, "size", shape);
  if (has(call, "self"))
    call["self"] = draw.tensor(dtype, has(call, "size") ? draw.shape() : shape);
  if (has(call, "other")) {
    const DType other = draw.dtype_beside(dtype);
    call["other"] = draw.tensor(other, draw.shape(0, 2));
  }
  tensor_options(draw, call, dtype, std::ssize(shape));
}

void expansion(Draw& draw, Call& call) {
  Dims target = draw.shape();
  const Dims sizes = draw.broadcastable_to(draw.broadcastable_to(target));
  for (std::size_t dim = target.size() - sizes.size(); dim < target.size(); ++dim) {
    if (draw.chance(20)) target[dim] = -1;
  }
  call["self"] = draw.tensor(draw.dtype(), sizes);
  call["size"] = target;
  set_if_present(call, "implicit", draw.chance(10));
}

}  // namespace

void add_conversion_families(Families& families) {
  families.add({"empty", "zeros", "full", "empty_like", "zeros_like", "full_like", "new_empty",
                "new_zeros", "new_full", "to", "_to_copy"},
               construction);
  families.add({"expand"}, expansion);
}

}  // namespace conform
