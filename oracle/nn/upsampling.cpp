#include <algorithm>

#include "oracle/nn/choices.h"
#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

using Factors = std::optional<std::vector<double>>;

/// How one axis of an image is resized.
struct Resize {
  int64_t from;
  int64_t to;
  std::optional<double> factor;

  /// The distance between two pixels of the result, in pixels of the input.
  double step() const { return factor ? 1 / *factor : static_cast<double>(from) / to; }
  int64_t clamped(double position) const { return std::clamp<double>(position, 0, from - 1); }
};

std::vector<Resize> resizes_of(const Tensor& input, const std::optional<Dims>& sizes,
                               const Factors& factors) {
  require(sizes.has_value() != factors.has_value(), "give either sizes or scale factors");
  require((sizes ? sizes->size() : factors->size()) == 2, "two sizes or factors are needed");
  require(input.rank() == 4, "the input must be 4-d");
  require_planes(input, 2);
  std::vector<Resize> resizes;
  for (const int64_t axis : {0, 1}) {
    Resize& resize = resizes.emplace_back(Resize{input.sizes[2 + axis], 0, std::nullopt});
    if (factors) {
      resize.factor = (*factors)[axis];
      const double size = resize.from * *resize.factor;
      require(std::abs(size) < 0x1p63, "a scaled size overflows");
      resize.to = static_cast<int64_t>(size);
    } else {
      resize.to = (*sizes)[axis];
    }
    require(resize.to > 0, "the result has no pixels");
  }
  return resizes;
}

Tensor resized_like(const Tensor& input, const std::vector<Resize>& resizes) {
  Tensor output = input.new_empty(with_plane(input.sizes, {resizes[0].to, resizes[1].to}),
                                  input.suggested_format());
  require_kernel(input.dtype, kFloats | DTypes{DType::UInt8});
  return output;
}

/// The pixels that a correct kernel may pick. PyTorch takes float32 coordinates, and some of its
/// kernels disregard the factor where the size stays the same or doubles.
AxisWindows nearest_choices(const Resize& resize) {
  AxisWindows choices;
  for (int64_t index = 0; index < resize.to; ++index) {
    const double position = index * resize.step();
    Dims pixels{resize.clamped(round_to(DType::Float32, position)),
                resize.clamped(static_cast<float>(index) * static_cast<float>(resize.step()))};
    if (resize.to == resize.from || resize.to == 2 * resize.from) {
      pixels.push_back(index * resize.from / resize.to);
    }
    pixels.erase(std::unique(pixels.begin(), pixels.end()), pixels.end());
    choices.push_back(pixels);
  }
  return choices;
}

Tensor upsample_nearest(const Tensor& input, const std::optional<Dims>& sizes,
                        const Factors& factors) {
  const std::vector<Resize> resizes = resizes_of(input, sizes, factors);
  Tensor output = resized_like(input, resizes);
  if (!input.has_values() || output.numel() == 0) return output;
  const Windows choices(trailing(input.sizes, 2),
                        {nearest_choices(resizes[0]), nearest_choices(resizes[1])});
  with_ordered_type(input.dtype, [&]<typename T>() {
    const std::vector<T> pixels = input.values<T>();
    std::vector<T> values;
    choices.for_each(output.numel(), [&](int64_t /*element*/, const Dims& sources) {
      values.push_back(any_one_of(picked(pixels, sources)));
    });
    output.write(values);
  });
  return output;
}

/// Where a pixel of the result lies in the input, as computed in `format`.
Real source_position(const Resize& resize, int64_t index, bool align_corners, DType format) {
  if (resize.from == resize.to) return {static_cast<double>(index), 0, format};
  const double corner_step = (resize.from - 1.0) / std::max<int64_t>(resize.to - 1, 1);
  const Real step = Real(align_corners ? corner_step : resize.step()).in(format);
  const Real position = align_corners ? step * index : max(step * (index + 0.5) - 0.5, 0.0);
  // Even beside float64 weights, PyTorch picks the pixel by a float32 coordinate.
  const double coarse = round_to(DType::Float32, position.value);
  return position.widened(coarse == std::floor(coarse) ? std::abs(coarse - position.value) : 0);
}

/// The pixels that each one of the result blends, and their weights.
struct Blends {
  Blends(const Resize& resize, bool align_corners, DType dtype) {
    for (int64_t index = 0; index < resize.to; ++index) {
      add(resize, source_position(resize, index, align_corners, working_format(dtype)), dtype);
    }
  }

  void add(const Resize& resize, const Real& position, DType dtype) {
    pixels.emplace_back();
    weights.emplace_back();
    const auto first = static_cast<int64_t>(std::floor(position.lowest()));
    for (int64_t pixel = first; pixel <= position.highest() + 1; ++pixel) {
      // The weights are stored in the dtype, and the first is one less the second.
      const double distance = std::min(std::abs(position.value - pixel), 1.0);
      const bool is_first = pixel <= position.value;
      const Real second = Real(is_first ? distance : 1 - distance, position.error, position.format)
                              .may_round_to(dtype);
      pixels.back().push_back(resize.clamped(pixel));
      weights.back().push_back(is_first ? (1.0 - second).may_round_to(dtype) : second);
    }
    if (resize.from != resize.to) return;
    // Where the size stays, PyTorch blends a pixel with itself.
    pixels.back().push_back(first);
    weights.back().emplace_back(0, 0, position.format);
  }

  AxisWindows pixels;
  std::vector<std::vector<Real>> weights;
};

std::vector<Real> blend(const Tensor& input, const Blends& down, const Blends& across,
                        int64_t elements) {
  const std::vector<Real> pixels = input.values<Real>();
  const int64_t height = std::ssize(down.pixels);
  const int64_t width = std::ssize(across.pixels);
  std::vector<Real> values;
  const Windows windows(trailing(input.sizes, 2), {down.pixels, across.pixels});
  windows.for_each(elements, [&](int64_t element, const Dims& sources) {
    Sum<Real> sum;
    auto source = sources.begin();
    for (const Real& row_weight : down.weights[element / width % height]) {
      for (const Real& weight : across.weights[element % width]) {
        const Real& pixel = pixels[*source++];
        // A kernel may skip a pixel of no weight, or multiply an infinity or a NaN by zero.
        const bool is_open =
            !pixel.is_finite() && (weight.may_be_zero() || row_weight.may_be_zero());
        sum.add(is_open ? Real::unknown() : product_in_any_order(pixel, weight, row_weight));
      }
    }
    values.push_back(sum.total());
  });
  return values;
}

/// PyTorch blends bytes in fixed point and rounds after each axis, so it may be off by one.
std::vector<Int> as_bytes(const std::vector<Real>& values) {
  std::vector<Int> bytes;
  for (const Real& value : values) bytes.emplace_back(std::llround(value.value), true, 1);
  return bytes;
}

Tensor upsample_bilinear(const Tensor& input, const std::optional<Dims>& sizes, bool align_corners,
                         const Factors& factors) {
  const std::vector<Resize> resizes = resizes_of(input, sizes, factors);
  Tensor output = resized_like(input, resizes);
  if (!input.has_values() || output.numel() == 0) return output;
  const DType dtype = is_floating(input.dtype) ? input.dtype : DType::Float64;
  const std::vector<Real> values = blend(input, Blends(resizes[0], align_corners, dtype),
                                         Blends(resizes[1], align_corners, dtype), output.numel());
  output.write(is_floating(input.dtype) ? Numbers(values) : Numbers(as_bytes(values)));
  return output;
}

}  // namespace

void register_upsampling(Registry& registry) {
  registry.add("upsample_nearest2d.vec", upsample_nearest);
  registry.add("upsample_bilinear2d.vec", upsample_bilinear);
}

}  // namespace conform::oracle
