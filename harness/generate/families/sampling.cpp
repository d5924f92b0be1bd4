#include "harness/generate/families/families.h"

namespace conform {
namespace {

void grid_sampling(Draw& draw, Call& call) {
  const DType dtype = draw.dtype(DTypes::Floating);
  const std::int64_t batch = draw.size();
  const std::int64_t channels = draw.size();
  const std::int64_t rows = draw.size();
  const std::int64_t columns = draw.chance(8) ? draw.between(7, 18) : draw.size();
  call["input"] = draw.tensor(dtype, {batch, channels, draw.size(1), draw.size(1)});
  const Dims grid{batch, rows, columns, 2};
  // The input spans -1 to 1, so this reaches both its inside and the padding.
  call["grid"] =
      draw.chance(35) ? draw.tensor(dtype, grid) : draw.tensor_between(dtype, grid, -1.3, 1.3);
  call["interpolation_mode"] = draw.between(0, 2);
  call["padding_mode"] = draw.between(0, 2);
  if (has(call, "grad_output")) {
    call["grad_output"] = draw.tensor(dtype, {batch, channels, rows, columns});
  }
}

}  // namespace

void add_sampling_families(Families& families) {
  families.add({"grid_sampler_2d", "grid_sampler_2d_backward"}, grid_sampling);
}

}  // namespace conform
