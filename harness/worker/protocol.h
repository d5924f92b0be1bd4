#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "core/implementation.h"
#include "harness/worker/channel.h"

// The lines that go to a worker and back. python/torch_conform/worker has the other end.

namespace conform {

/// A line to a worker is a JSON list of these, for one side and operator. Each gets a line back.
std::string encode_request(std::string_view side, bool holds_data, const Request& request);

/// Waits for the outcome of the oldest request sent to the process `pid`. Nothing if it died.
/// `is_lost` tells that it has not answered, and can take no other request.
std::optional<Outcome> await_outcome(Channel& channel, pid_t pid,
                                     std::chrono::duration<double> limit, bool& is_lost);

/// How the message of a call starts that was declined for want of memory.
inline constexpr std::string_view kOutOfMemory = "out of memory";
inline constexpr std::string_view kDispatcherOn = "python dispatcher on";
inline constexpr std::string_view kDispatcherOff = "python dispatcher off";

}  // namespace conform
