#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/worker/channel.h"

namespace conform {

struct WorkerSettings {
  std::string python = "python3";
  std::vector<std::string> imports;
  /// The implementations that the run names. An optional one is loaded only if it is among them.
  std::vector<std::string> sides;
  std::chrono::duration<double> time_limit{10};  ///< for one call
  std::int64_t memory_bytes = std::int64_t{2}
                              << 30;  ///< that a child may take beyond PyTorch's own
};

/// What the interpreter has.
struct TorchInfo {
  std::string version;
  std::string operators;                           ///< a listing for a Catalog
  std::map<std::string, std::string> unavailable;  ///< implementations, each with the reason
};

/// The Python process that has imported PyTorch, and forks children to run it. All jobs share it.
class Supervisor {
 public:
  struct Child {
    Channel channel;
    pid_t pid;
    pid_t parent;
  };

  /// Throws InputError if the interpreter cannot be run, or an import fails.
  explicit Supervisor(WorkerSettings settings);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const WorkerSettings& settings() const { return settings_; }
  /// Absent if the interpreter has no PyTorch.
  const std::optional<TorchInfo>& torch() const { return torch_; }

  /// If the supervisor has died, it is started again first.
  Child fork_child();
  /// Ends the child. Says how it ended, "died of SIGSEGV", unless its parent died with it.
  std::optional<std::string> reap(const Child& child, bool dying);

 private:
  void start();
  /// Returns the last that the process printed.
  std::string stop();

  WorkerSettings settings_;
  std::optional<TorchInfo> torch_;
  std::mutex mutex_;
  Channel control_;
  pid_t pid_ = 0;
  int output_ = -1;
};

}  // namespace conform
