#include <fmt/format.h>

#include "core/error.h"
#include "core/json.h"
#include "harness/run/interrupt.h"
#include "harness/worker/process.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

Reply decode_reply(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    return {outcome_from_json(json), json.contains("spoils"),
            json.value("loaded", std::vector<std::string>{})};
  } catch (const InputError& error) {
    return {Outcome::declined(Gap::Undescribable, error.what())};
  } catch (const Json::exception& error) {
    return {Outcome::declined(Gap::WorkerError, std::string("unreadable reply: ") + error.what())};
  }
}

}  // namespace

Reply await_reply(Channel& channel, pid_t pid, std::chrono::duration<double> limit,
                  double time_left) {
  using enum Channel::Read;
  const Seconds left(time_left);
  const Clock::time_point start = Clock::now();
  std::string line;
  Channel::Read read = channel.receive(line, std::min(limit, left));
  bool is_cut_off = left < limit;
  if (read == TimedOut && !is_cut_off) {
    // A busy machine is no hang.
    const Seconds owed = std::min<Seconds>(time_kept_waiting(pid), 10 * limit);
    is_cut_off = left < limit + owed;
    read = channel.receive(line, std::min(owed, left - limit));
  }
  // An empty line says that it has begun another long step.
  if (read == Line && line.empty())
    return await_reply(channel, pid, limit, (left - Seconds(Clock::now() - start)).count());
  if (read == Line) return decode_reply(line);
  if (read == Closed) return {std::nullopt, true};
  if (read == Interrupted || is_cut_off) return {Outcome::declined(Gap::OutOfTime, ""), true};
  return {Outcome::hang(limit.count()), true};
}

}  // namespace conform
