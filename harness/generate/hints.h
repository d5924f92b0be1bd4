#pragma once

#include <string>
#include <vector>

#include "core/dims.h"
#include "core/dtype.h"
#include "core/outcome.h"

namespace conform {

/// "path/kernel.cpp:942", as C++ checks put in their messages.
bool is_source_location(std::string_view word);

/// The message, less what it says the call had, and then the source of the check.
std::string demand_of(const Outcome& refusal);

/// What the kernels' errors and source mention, which is often what they want. Each in the order of
/// mention.
struct Hints {
  std::vector<std::string> words;
  Dims numbers;
  Dims ranks;  ///< the small numbers, and what "matrix" or "[batch, heads, size]" imply
  std::vector<DType> dtypes;
  std::vector<std::string> options;  ///< the words that stand in quotes
  Dims integers;                     ///< the numbers, those too large for a size among them
  std::vector<Dims> shapes;          ///< as "[K, 5]", with -1 for a size that is free

  void learn_from(std::string_view message);
  /// By its name, or as "scales" does `scale_a`.
  bool mentions(std::string_view argument) const;
};

}  // namespace conform
