#pragma once

#include <vector>

#include "core/call.h"

namespace conform {

/// What a kernel's branches go by, as hashes: each argument's rank, layout, kind of dtype or sign,
/// and how a tensor stands to the first.
std::vector<std::uint64_t> marks_of(const Call& call);

/// Remembers the pairs and triples of marks that have been tried, since a fault often needs two or
/// three things at once that are each rare.
class Variety {
 public:
  /// The share of the call's that are new.
  double of(const Call& call) const;
  void add(const Call& call);

 private:
  std::vector<bool> seen_;
};

}  // namespace conform
