#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "core/scratch.h"
#include "harness/worker/channel.h"
#include "harness/worker/isolated.h"

namespace conform {

struct WorkerSettings : CallLimits {
  std::string python = "python3";
  std::vector<std::string> imports;
  /// The implementations that the run names. An optional one is loaded only if it is among them.
  std::vector<std::string> sides;
  /// For PyTorch and the imports to load.
  std::chrono::duration<double> start_limit{300};
  /// Outcomes come with their trail through the Python kernels.
  bool traces = false;
  /// A socket to a supervisor that the Python API has forked, to use instead of `python`.
  std::optional<int> descriptor;
};

/// What a file of python/torch_conform/worker/subjects, or an import, has announced.
struct PythonSubject {
  std::string name;
  Capabilities capabilities;
  std::string needs_tag;
  std::string obstacle;  ///< why it cannot run, if so
  std::string note;      ///< for a user who runs it
};

/// What the interpreter has.
struct TorchInfo {
  std::string version;
  std::unique_ptr<Catalog> catalog;
  std::vector<PythonSubject> subjects;
  std::string stamp;  ///< changes with any file that it has loaded
  std::vector<std::string> environment;
};

/// The Python process that has imported PyTorch, and forks children to run it. All jobs share it,
/// and so do forks of this process: each child has a socket of its own to the supervisor.
class Supervisor {
 public:
  struct Death {
    std::string how;  ///< "died of SIGSEGV", and its last words
    int signal;
    int place;  ///< of the call that it was making, in the last list sent; -1 if it made several
  };

  /// It is killed when this object goes, with all that it has started.
  struct Child {
    Channel channel;
    Channel keeper;
    pid_t pid;

    ~Child();
    /// Once its channel has closed. Nothing if the supervisor died too.
    std::optional<Death> cause_of_death();
  };

  /// Throws InputError if the interpreter cannot be run, or an import fails.
  explicit Supervisor(WorkerSettings settings);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const WorkerSettings& settings() const { return settings_; }
  const std::filesystem::path& scratch() const { return scratch_.path(); }
  /// Absent if the interpreter has no PyTorch.
  const std::optional<TorchInfo>& torch() const { return torch_; }

  /// If the supervisor has died, it is started again first.
  std::unique_ptr<Child> fork_child();
  /// Starts it again if it has died, which each fork of this process would else do for itself.
  void revive();

 private:
  void start();
  /// Returns the last that the process printed.
  std::string stop();

  WorkerSettings settings_;
  ScratchFolder scratch_;  ///< for what compilers write
  std::optional<TorchInfo> torch_;
  std::mutex mutex_;
  Channel control_;
  pid_t pid_ = 0;
  int output_ = -1;
};

}  // namespace conform
