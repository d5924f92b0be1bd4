#pragma once

#include <string>

#include "core/implementation.h"

namespace conform {

// The lines that go to the worker and back. python/torch_conform/worker has the other end.

std::string encode_request(std::string_view side, bool holds_data, const Request& request);
Outcome decode_outcome(std::string_view line);

inline constexpr std::string_view kDispatcherOn = "python dispatcher on";
inline constexpr std::string_view kDispatcherOff = "python dispatcher off";

}  // namespace conform
