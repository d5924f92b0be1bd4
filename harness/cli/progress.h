#pragma once

#include "harness/campaign/check.h"

namespace conform {

/// Tells on standard error how far a check is: a bar on a terminal, now and then a line in a log.
class Progress {
 public:
  Progress(std::size_t tasks, std::optional<Seconds> budget);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(const TaskResult& result);

 private:
  std::size_t total_;
  std::optional<Seconds> budget_;
  bool is_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds last_shown_{0};
  std::size_t done_ = 0;
  std::size_t findings_ = 0;
};

}  // namespace conform
