#include "harness/run/interrupt.h"

#include <atomic>
#include <csignal>

namespace conform {
namespace {

std::atomic<int> caught_signal = 0;
const Clock::time_point kProgramStart = Clock::now();

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void interrupt() { caught_signal = SIGTERM; }

bool is_interrupted() { return caught_signal != 0; }

int interrupting_signal() { return caught_signal; }

Seconds time_running() { return Clock::now() - kProgramStart; }

}  // namespace conform
