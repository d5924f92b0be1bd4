#pragma once

#include <vector>

#include "harness/generate/drawn.h"

namespace conform {

/// What a kernel's branches go by, as hashes: each argument's rank, layout, kind of dtype or sign,
/// and how a tensor stands to the first.
std::vector<std::uint64_t> marks_of(const Call& call);

/// Remembers the pairs and triples of marks that have been tried, since a fault often needs two or
/// three things at once that are each rare.
class Variety {
 public:
  /// The rival with the largest share of new ones, which then count as tried.
  Drawn choose(std::vector<Drawn> rivals);

 private:
  double of(const Call& call) const;

  std::vector<bool> seen_;
};

}  // namespace conform
