#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "core/implementation.h"
#include "harness/worker/channel.h"

// The lines that go to a worker and back. python/torch_conform/worker has the other end.

namespace conform {

std::string encode_request(std::string_view side, bool holds_data, const Request& request);

/// Sends a request to the process `pid`, and waits for the outcome. Nothing if the process died.
/// `is_lost` tells that it has not answered, and can take no other request.
std::optional<Outcome> exchange(Channel& channel, pid_t pid, const std::string& request,
                                std::chrono::duration<double> limit, bool& is_lost);

inline constexpr std::string_view kDispatcherOn = "python dispatcher on";
inline constexpr std::string_view kDispatcherOff = "python dispatcher off";

}  // namespace conform
