#pragma once

#include <optional>

#include "core/call.h"

namespace conform {

/// How a call was made, from the most to the least likely to make sense.
enum class Origin {
  Given,      ///< from --corpus, or a sweep
  Family,     ///< drawn to a family's constraints
  InStep,     ///< a valid call, its arguments changed together
  Guessed,    ///< from the schema alone
  OneChange,  ///< an earlier call, one argument changed alone
  Broken,     ///< a valid call, one argument broken on purpose
};

struct Drawn {
  Call call;
  Origin origin;
  /// The call before its finishing touches, if the generator can learn from it.
  std::optional<Call> inputs;
  std::optional<std::size_t> near_miss;  ///< that it was made from
};

}  // namespace conform
