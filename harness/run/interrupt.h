#pragma once

#include <chrono>
#include <optional>

namespace conform {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Deadline = std::optional<std::chrono::time_point<Clock, Seconds>>;

/// From here on, SIGINT and SIGTERM ask the run to stop and keep its results. A second one kills.
void catch_interrupts();
/// Stops the run as those signals do.
void interrupt();
bool is_interrupted();
/// The signal that interrupted the run, or 0.
int interrupting_signal();

inline bool must_stop(const Deadline& deadline) {
  return is_interrupted() || (deadline && Clock::now() >= *deadline);
}

/// Since the program started.
Seconds time_running();

}  // namespace conform
