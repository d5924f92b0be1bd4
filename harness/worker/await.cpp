#include <fmt/format.h>

#include "core/json.h"
#include "harness/worker/process.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

Outcome decode_outcome(std::string_view line) {
  try {
    return outcome_from_json(Json::parse(line));
  } catch (const std::exception& error) {
    // A kernel that has overrun its memory, or a device that no case can name.
    return Outcome::failure(Status::Declined, std::string("unreadable outcome: ") + error.what());
  }
}

}  // namespace

std::optional<Outcome> await_outcome(Channel& channel, pid_t pid,
                                     std::chrono::duration<double> limit, bool& is_lost) {
  using enum Channel::Read;
  std::string reply;
  Channel::Read read = channel.receive(reply, limit);
  // A busy machine is no hang.
  if (read == TimedOut)
    read = channel.receive(reply, std::min<decltype(limit)>(time_kept_waiting(pid), 10 * limit));
  is_lost = read != Line;
  if (read == Line) return decode_outcome(reply);
  if (read == Closed) return std::nullopt;
  if (read == Interrupted) return Outcome::failure(Status::Declined, "interrupted");
  return Outcome::failure(Status::Crashed, fmt::format("hung for {} s", limit.count()));
}

}  // namespace conform
