#pragma once

#include <cstdint>
#include <vector>

#include "harness/run/examiner.h"

namespace conform::fuzz {

/// What a case brought about, each thing as a number.
struct Features {
  /// Branches, errors and mismatches. A case with a new one is kept in the corpus.
  std::vector<std::uint64_t> lasting;
  /// Dtypes, ranks and layouts. They guide one turn, as the generators soon draw them again.
  std::vector<std::uint64_t> passing;
};

Features features_of(const Call& call, const Verdict& verdict);

}  // namespace conform::fuzz
