#pragma once

#include <functional>
#include <optional>

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

inline constexpr std::int64_t kReductionLengths[] = {4, 16, 64, 256, 1024, 4096};

/// A call in which one size is the length of a reduction.
struct Reduction {
  Call call;
  std::int64_t size;

  /// Its values repeat along the longer dimension.
  Call at_length(std::int64_t length) const;
};

/// Looks for a size along which errors pile up. Repeating the data along any other size only
/// repeats the results, but along this one it widens the oracle's bounds. Other such sizes become
/// 1, so that the length is that of the whole reduction.
std::optional<Reduction> find_reduction(const Call& call,
                                        const std::function<Outcome(const Call&)>& ask_oracle);

}  // namespace conform
