#pragma once

#include <chrono>
#include <optional>

namespace conform {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Deadline = std::optional<std::chrono::time_point<Clock, Seconds>>;

inline constexpr std::chrono::seconds kUsualGrace{3};

/// From here on, SIGINT and SIGTERM ask the run to stop and keep its results. A second SIGINT
/// kills. Once the grace after SIGTERM is over, the program exits with status 130, whatever it is
/// doing.
void catch_interrupts();
/// If SIGTERM has come already, this grace counts from now.
void set_grace(std::chrono::seconds grace);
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
