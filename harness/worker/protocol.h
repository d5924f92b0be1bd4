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

struct Reply {
  std::optional<Outcome> outcome;  ///< absent if the process died
  bool is_lost = false;            ///< it can take no other request
  std::vector<std::string> loaded_files;
};

/// Waits for the answer to the oldest request sent to the process `pid`. After `limit` it has hung,
/// and after `time_left` seconds it is given up.
Reply await_reply(Channel& channel, pid_t pid, std::chrono::duration<double> limit,
                  double time_left);

}  // namespace conform
