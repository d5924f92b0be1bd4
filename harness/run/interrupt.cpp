#include "harness/run/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <string_view>

namespace conform {
namespace {

std::atomic<int> caught_signal = 0;
const Clock::time_point kProgramStart = Clock::now();

// The watchdog is a timer and no thread, since fuzzing forks. A fork does not inherit it.
timer_t watchdog;
std::atomic<bool> was_terminated = false;
std::atomic<std::time_t> seconds_of_grace = kUsualGrace.count();

void start_watchdog() {
  const itimerspec once{.it_value = {.tv_sec = seconds_of_grace}};
  timer_settime(watchdog, 0, &once, nullptr);
}

void on_termination(int signal) {
  caught_signal = signal;
  if (!was_terminated.exchange(true)) start_watchdog();
}

void on_watchdog(int /*signal*/) {
  constexpr std::string_view kWords = "conform: ended by force. What was saved so far is kept.\n";
  alarm(1);  // standard error may be what is stuck
  std::signal(SIGALRM, [](int /*signal*/) { _exit(128 + SIGINT); });
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kWords.data(), kWords.size());
  _exit(128 + SIGINT);
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  sigevent expiry{};
  expiry.sigev_notify = SIGEV_SIGNAL;
  expiry.sigev_signo = SIGRTMIN;
  timer_create(CLOCK_MONOTONIC, &expiry, &watchdog);
  handle(SIGRTMIN, on_watchdog, 0);
  handle(SIGTERM, on_termination, 0);
  handle(SIGINT, [](int signal) { caught_signal = signal; }, SA_RESETHAND);
}

void set_grace(std::chrono::seconds grace) {
  seconds_of_grace = grace.count();
  if (was_terminated) start_watchdog();
}

void interrupt() { caught_signal = SIGTERM; }

bool is_interrupted() { return caught_signal != 0; }

int interrupting_signal() { return caught_signal; }

Seconds time_running() { return Clock::now() - kProgramStart; }

}  // namespace conform
