#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/worker/channel.h"

namespace conform {

/// A forked copy of this process, in a process group of its own. It dies with the thread that made
/// it, and with this object.
class Fork {
 public:
  /// The copy runs `work` on the other end of `channel()`, and ends with it.
  explicit Fork(const std::function<void(Channel&)>& work);
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork();

  pid_t pid() const { return pid_; }
  Channel& channel() { return channel_; }
  /// Hands on an interruption, once.
  void interrupt();
  /// Only its last words are wanted, and a kernel may print without end.
  void forget_output() const;
  /// Ends it, and says how it had ended, with the gist of what it printed: "died of SIGSEGV".
  std::string end();

 private:
  Channel channel_;
  int output_;
  pid_t pid_ = 0;
  bool was_interrupted_ = false;
};

/// The program that is running.
std::filesystem::path own_program();

/// Runs a command, which dies with this process, and returns its exit status as a shell would.
/// `on_line` gets its standard output; without it, the command shares the terminal.
int run_command(const std::vector<std::string>& words,
                const std::function<void(const std::string&)>& on_line = {});

/// How long the process has been ready to run without a core to run on.
std::chrono::nanoseconds time_kept_waiting(pid_t pid);

/// The last bytes that were written to a file.
std::string tail_of(int descriptor, std::size_t bytes);

}  // namespace conform
