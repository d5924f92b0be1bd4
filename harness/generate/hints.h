#pragma once

#include <string>
#include <vector>

#include "core/dims.h"
#include "core/dtype.h"

namespace conform {

/// "path/kernel.cpp:942", as C++ checks put in their messages.
bool is_source_location(std::string_view word);

/// What the reference's error messages mention, which is often what it wants. Each in the order of
/// mention.
struct Hints {
  std::vector<std::string> words;
  Dims numbers;
  Dims ranks;  ///< the small numbers, and what "matrix" or "[batch, heads, size]" imply
  std::vector<DType> dtypes;

  void learn_from(std::string_view message);
  /// By its name, or as "scales" does `scale_a`.
  bool mentions(std::string_view argument) const;
};

}  // namespace conform
