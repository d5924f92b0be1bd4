#pragma once

#include <sys/types.h>

#include <chrono>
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
  /// For one call.
  std::chrono::duration<double> time_limit{10};
  /// What a child may take beyond PyTorch's own.
  std::int64_t memory_bytes = std::int64_t{2} << 30;
  /// Outcomes come with their trail through the Python kernels.
  bool traces = false;
  /// A socket to a supervisor that the Python API has forked, to use instead of `python`.
  std::optional<int> descriptor;
};

/// What the interpreter has.
struct TorchInfo {
  std::string version;
  std::string operators;                           ///< a listing for a Catalog
  std::map<std::string, std::string> unavailable;  ///< implementations, each with the reason
  std::string stamp;                               ///< changes with any file that it has loaded
};

/// The Python process that has imported PyTorch, and forks children to run it. All jobs share it,
/// and so do forks of this process: each child has a socket of its own to the supervisor.
class Supervisor {
 public:
  /// It is killed when this object goes.
  struct Child {
    Channel channel;
    Channel keeper;
    pid_t pid;

    /// Once its channel has closed: "died of SIGSEGV", or nothing if the supervisor died too.
    std::optional<std::string> cause_of_death();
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
  /// Starts it again if it has died, which each fork of this process would else do for itself.
  void revive();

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
