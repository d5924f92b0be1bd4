#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

enum class Signal { Real, Complex };

/// The kernels under torch.fft, which take their dimensions counted from the front.
Family transform(Signal input) {
  return [input](Draw& draw, Call& call) {
    Dims shape = draw.shape(1, 4, /*least_size=*/1);
    const auto rank = std::ssize(shape);
    Dims dims = draw.permutation(rank);
    dims.resize(draw.between(1, rank));
    if (!draw.chance(40)) std::ranges::sort(dims);
    if (has(call, "last_dim_size")) {
      // The spectrum of a real signal is symmetric, and only its first half is given.
      std::int64_t& last = shape[dims.back()];
      call["last_dim_size"] = last;
      last = last / 2 + 1;
    }
    DType dtype = draw.dtype(DTypes::Wide);
    if (input == Signal::Complex && dtype == DType::Float32) dtype = DType::Complex64;
    if (input == Signal::Complex && dtype == DType::Float64) dtype = DType::Complex128;
    call["self"] = draw.tensor(dtype, shape);
    call["dim"] = dims;
    call["normalization"] = draw.between(0, 2);
    draw_flags(draw, call, {"onesided", "forward"});
  };
}

}  // namespace

void add_fourier_families(Families& families) {
  families.add({"_fft_r2c"}, transform(Signal::Real));
  families.add({"_fft_c2r", "_fft_c2c"}, transform(Signal::Complex));
}

}  // namespace conform
