#include "harness/worker/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/embedded.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "harness/worker/process.h"

namespace conform {

std::vector<EmbeddedFile> worker_sources();

namespace {

using namespace std::chrono_literals;

constexpr auto kStartLimit = 300s;
constexpr auto kReplyLimit = 60s;
constexpr int kControlDescriptor = 3;

/// In a process group of its own, so that Ctrl-C reaches the program alone. It ends when `control`
/// closes.
pid_t spawn(const std::string& python, int control, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, control, kControlDescriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string words[] = {python, "-c",
                         std::string(embedded_text(worker_sources(), "bootstrap.py"))};
  char* command[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0], &actions, &attributes, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw InputError("cannot run the interpreter '{}': {}", python, std::strerror(error));
  return pid;
}

std::string start_message(const WorkerSettings& settings) {
  Json message{
      {"imports", settings.imports}, {"sides", settings.sides}, {"traces", settings.traces}};
  for (const EmbeddedFile& file : worker_sources())
    message["sources"][std::string(file.name)] = file.text;
  return dump_json(message);
}

std::optional<Json> receive_json(Channel& channel, std::chrono::seconds limit) {
  std::string line;
  if (channel.receive(line, limit) != Channel::Read::Line) return std::nullopt;
  Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  return json.is_object() ? std::optional(std::move(json)) : std::nullopt;
}

}  // namespace

Supervisor::Supervisor(WorkerSettings settings) : settings_(std::move(settings)) { start(); }

Supervisor::~Supervisor() { stop(); }

void Supervisor::start() {
  if (settings_.descriptor) {
    if (torch_) throw InputError("the Python process that runs the operators has died");
    control_ = Channel(*settings_.descriptor);
  } else {
    auto [ours, theirs] = Channel::make_pair();
    output_ = memfd_create("worker-output", MFD_CLOEXEC);
    pid_ = spawn(settings_.python, theirs.descriptor(), output_);
    control_ = std::move(ours);
  }
  control_.send(start_message(settings_));
  const std::optional<Json> ready = receive_json(control_, kStartLimit);
  if (!ready || ready->contains("error")) {
    const std::string last_words = stop();
    throw InputError(
        "{}: {}", settings_.python,
        ready ? ready->at("error").get<std::string>()
              : "it died or hung before PyTorch and the imports were loaded" + last_words);
  }
  if (ready->contains("torch") && !torch_) {
    torch_ = TorchInfo{ready->at("torch"), ready->at("operators"), ready->at("unavailable"),
                       ready->at("stamp")};
  }
}

std::string Supervisor::stop() {
  control_.close();
  if (pid_ == 0) return {};
  kill(-pid_, SIGKILL);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
  const std::string tail = tail_of(output_, 600);
  close(output_);
  return tail.empty() ? "" : fmt::format(":\n{}", trim(tail));
}

void Supervisor::revive() {
  const std::lock_guard lock(mutex_);
  // Once it is ready, it writes nothing more to this socket.
  pollfd closed{control_.descriptor(), POLLIN, 0};
  if (!torch_ || poll(&closed, 1, 0) <= 0) return;
  stop();
  start();
}

Supervisor::Child Supervisor::fork_child() {
  const std::lock_guard lock(mutex_);
  std::string last_words;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (control_.descriptor() < 0) start();
    auto [channel, its_channel] = Channel::make_pair();
    auto [keeper, its_keeper] = Channel::make_pair();
    if (control_.send_descriptors({its_channel.descriptor(), its_keeper.descriptor()})) {
      its_keeper.close();
      if (const auto reply = receive_json(keeper, kReplyLimit)) {
        return {std::move(channel), std::move(keeper), reply->at("pid")};
      }
    }
    last_words = stop();
  }
  throw InputError("{}: the worker cannot fork{}", settings_.python, last_words);
}

std::optional<std::string> Supervisor::Child::cause_of_death() {
  keeper.send("");
  const std::optional<Json> reply = receive_json(keeper, kReplyLimit);
  if (!reply) return std::nullopt;
  const std::string last_words = reply->at("last_words");
  return reply->at("how").get<std::string>() + (last_words.empty() ? "" : ": " + last_words);
}

}  // namespace conform
