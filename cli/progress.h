#pragma once

#include <optional>
#include <string>

#include "harness/run/interrupt.h"

namespace conform {

/// Tells on standard error how far a run is: a bar on a terminal, now and then a line in a log.
class Progress {
 public:
  /// With no tasks to count, it goes by the time alone.
  Progress(std::size_t tasks, std::optional<Seconds> budget);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done, std::size_t findings, const std::string& op);
  /// A line that stays.
  void announce(const std::string& line) const;

 private:
  std::size_t total_;
  std::optional<Seconds> budget_;
  bool is_terminal_;
  Seconds last_shown_{0};
  Clock::time_point start_ = Clock::now();
};

}  // namespace conform
