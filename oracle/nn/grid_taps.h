#pragma once

#include <vector>

#include "oracle/numbers/real.h"

namespace conform::oracle {

// In PyTorch's numbering.
enum class GridInterpolation { Bilinear, Nearest, Bicubic };
enum class GridPadding { Zeros, Border, Reflection };

/// How one axis of an image is sampled.
struct GridAxis {
  std::int64_t size;
  GridInterpolation interpolation;
  GridPadding padding;
  bool align_corners;
  DType dtype;  ///< PyTorch's CPU kernels do all their arithmetic in it, half precision included
};

/// A pixel that a sample may draw on. Where rounding leaves open which pixels a kernel picks, all
/// of them are listed, and the bounds of their weights cover either choice.
struct GridTap {
  std::int64_t index;
  Real weight;
  Real slope;  ///< of the weight, by the position in pixels
};

struct GridTaps {
  std::vector<GridTap> taps;
  Real stretch;  ///< the slope of the position in pixels, by the grid's coordinate
};

/// For a coordinate that runs from -1 to 1 across the image.
GridTaps grid_taps(const GridAxis& axis, double coordinate);

}  // namespace conform::oracle
