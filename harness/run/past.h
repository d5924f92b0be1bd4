#pragma once

#include <memory>

#include "core/call.h"

namespace conform {

/// The calls that a process has made, from the latest back.
struct Past {
  Call call;
  std::shared_ptr<const Past> before;
  std::int64_t weight;  ///< of them all, by which the list is kept short
};

}  // namespace conform
