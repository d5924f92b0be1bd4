#include "harness/worker/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <thread>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "harness/run/interrupt.h"

namespace conform {
namespace {

pid_t fork_dependent() {
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t pid = fork();
  if (pid < 0) throw InputError("cannot start a process: {}", std::strerror(errno));
  if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(1);
  return pid;
}

/// A sanitizer's summary, else the last line.
std::string gist_of_output(std::string_view output) {
  const std::vector<std::string_view> lines = split(output, '\n');
  for (const std::string_view line : lines) {
    if (line.starts_with("SUMMARY: ")) return std::string(without_prefix(line, "SUMMARY: "));
  }
  return lines.empty() ? "" : std::string(trim(lines.back()).substr(0, 300));
}

[[noreturn]] void become(const std::vector<std::string>& words) {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::signal(SIGXFSZ, SIG_DFL);
  execvp(arguments[0], arguments.data());
  dprintf(STDERR_FILENO, "conform: cannot run '%s': %s\n", arguments[0], std::strerror(errno));
  _exit(127);
}

/// The C library of the wheel is older than sigabbrev_np.
std::string signal_name(int number) {
  static const std::map<int, std::string> kNames{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  return kNames.contains(number) ? kNames.at(number) : fmt::format("signal {}", number);
}

}  // namespace

Fork::Fork(const std::function<void(Channel&)>& work)
    : output_(memfd_create("fork-output", MFD_CLOEXEC)) {
  auto [ours, theirs] = Channel::make_pair();
  pid_ = fork_dependent();
  if (pid_ != 0) {
    setpgid(pid_, pid_);
    channel_ = std::move(ours);
    return;
  }
  setpgid(0, 0);
  dup2(output_, STDOUT_FILENO);
  dup2(output_, STDERR_FILENO);
  try {
    work(theirs);
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

Fork::~Fork() {
  end();
  close(output_);
}

void Fork::interrupt() {
  if (pid_ != 0 && !std::exchange(was_interrupted_, true)) kill(pid_, SIGINT);
}

void Fork::forget_output() const {
  if (ftruncate(output_, 0) == 0) lseek(output_, 0, SEEK_SET);
}

std::string Fork::end() {
  if (pid_ == 0) return {};
  kill(-pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  const std::string how = WIFSIGNALED(status)
                              ? "died of " + signal_name(WTERMSIG(status))
                              : fmt::format("exited with status {}", WEXITSTATUS(status));
  const std::string gist = gist_of_output(tail_of(output_, 1 << 14));
  return gist.empty() ? how : how + ": " + gist;
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

int run_command(const std::vector<std::string>& words,
                const std::function<void(const std::string&)>& on_line) {
  using namespace std::chrono_literals;
  auto [output, theirs] = Channel::make_pair();
  const pid_t pid = fork_dependent();
  if (pid == 0) {
    if (on_line) {
      setpgid(0, 0);
      dup2(theirs.descriptor(), STDOUT_FILENO);
    }
    become(words);
  }
  theirs.close();
  bool was_told = false;
  const auto hand_on_interruption = [&] {
    // Ctrl-C reaches a command that shares the terminal by itself.
    if (!is_interrupted() || (!on_line && interrupting_signal() == SIGINT)) return;
    if (!std::exchange(was_told, true)) kill(pid, interrupting_signal());
  };
  std::string line;
  for (auto read = Channel::Read::Line; on_line && read != Channel::Read::Closed;) {
    hand_on_interruption();
    read = output.receive(line, 100ms);
    if (read == Channel::Read::Line) on_line(line);
  }
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    hand_on_interruption();
    std::this_thread::sleep_for(10ms);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::chrono::nanoseconds time_kept_waiting(pid_t pid) {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::ifstream(fmt::format("/proc/{}/schedstat", pid)) >> running >> waiting;
  return std::chrono::nanoseconds(waiting);
}

std::string tail_of(int descriptor, std::size_t bytes) {
  std::string tail(bytes, '\0');
  const off_t from = std::max<off_t>(0, lseek(descriptor, 0, SEEK_END) - std::ssize(tail));
  tail.resize(std::max<ssize_t>(0, pread(descriptor, tail.data(), bytes, from)));
  return tail;
}

}  // namespace conform
