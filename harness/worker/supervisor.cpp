#include "harness/worker/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "harness/worker/process.h"
#include "reports/assets.h"

namespace conform {

namespace {

using namespace std::chrono_literals;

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

std::string start_message(const WorkerSettings& settings, const std::string& scratch) {
  Json message{{"imports", settings.imports},
               {"sides", settings.sides},
               {"traces", settings.traces},
               {"scratch", scratch}};
  for (const EmbeddedFile& file : worker_sources())
    message["sources"][std::string(file.name)] = file.text;
  for (const EmbeddedFile& file : subject_sources()) {
    message["sources"]["subjects." + std::string(file.name)] = file.text;
    message["subject_modules"].push_back(file.name.substr(0, file.name.find('.')));
  }
  return dump_json(message);
}

std::vector<Mode> modes_from_json(const Json& list) {
  std::vector<Mode> modes;
  for (const Json& mode : list)
    modes.push_back({mode.at("name"), mode.at("symbolic"), mode.at("period")});
  return modes;
}

PythonSubject subject_from_json(const Json& json, const WorkerSettings& settings) {
  const auto text = [&](const char* key) {
    return json.at(key).is_null() ? "" : json.value(key, "");
  };
  const auto choice = [&](const char* key, std::initializer_list<std::string_view> words) {
    const auto* found = std::ranges::find(words, text(key));
    if (found == words.end())
      throw InputError("the subject {} has an unknown '{}'", text("name"), key);
    return found - words.begin();
  };
  const std::vector<Mode> modes = modes_from_json(json.at("modes"));
  const Capabilities capabilities{
      .holds_data = json.at("holds_data"),
      .all_dtypes = json.at("all_dtypes"),
      .devices = static_cast<Devices>(choice("devices", {"labels", "cpu", "own", "cuda", "real"})),
      .modes = modes,
      .usual_cases = json.at("usual_cases"),
      .has_storage = json.at("has_strides"),
      .compiles = json.at("compiles"),
      .most_elements = settings.memory_bytes,
      .runs_ahead = !modes.at(0).symbolic &&
                    (json.at("has_strides") == true || json.at("shares_graphs") == true),
      .keeps_state = true,
      .cheaper_modes = modes_from_json(json.at("cheaper_modes")),
      .autograd = static_cast<Autograd>(choice("autograd", {"none", "flags", "backward"})),
      .answers_questions = true,
      .runs_programs = text("needs_tag").empty(),
      .keeps_layouts = json.at("keeps_layouts"),
      .only_rewrites = json.at("only_rewrites"),
      .stages = json.at("stages")};
  return {json.at("name"), capabilities, json.at("needs_tag"), text("obstacle"), text("note")};
}

std::optional<Json> receive_json(Channel& channel, std::chrono::duration<double> limit) {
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
  control_.send(start_message(settings_, scratch_.path()));
  const std::optional<Json> ready = receive_json(control_, settings_.start_limit);
  if (!ready || ready->contains("error")) {
    const std::string last_words = stop();
    throw InputError(
        "{}: {}", settings_.python,
        ready ? ready->at("error").get<std::string>()
              : "it died, hung or ran out of --time before PyTorch and the imports were loaded" +
                    last_words);
  }
  if (ready->contains("torch") && !torch_) {
    torch_ = TorchInfo{.version = ready->at("torch"),
                       .catalog = std::make_unique<Catalog>(ready->value("operators", "")),
                       .stamp = ready->at("stamp"),
                       .environment = ready->at("environment")};
    for (const Json& subject : ready->at("subjects"))
      torch_->subjects.push_back(subject_from_json(subject, settings_));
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

std::unique_ptr<Supervisor::Child> Supervisor::fork_child() {
  const std::lock_guard lock(mutex_);
  std::string last_words;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (control_.descriptor() < 0) start();
    auto [channel, its_channel] = Channel::make_pair();
    auto [keeper, its_keeper] = Channel::make_pair();
    if (control_.send_descriptors({its_channel.descriptor(), its_keeper.descriptor()})) {
      its_keeper.close();
      if (const auto reply = receive_json(keeper, kReplyLimit)) {
        return std::make_unique<Child>(std::move(channel), std::move(keeper),
                                       reply->at("pid").get<pid_t>());
      }
    }
    last_words = stop();
  }
  throw InputError("{}: the worker cannot fork{}", settings_.python, last_words);
}

// The supervisor would see to it too, but may be stopped before it has.
Supervisor::Child::~Child() {
  if (pid != 0) kill(-pid, SIGKILL);
}

std::optional<Supervisor::Death> Supervisor::Child::cause_of_death() {
  keeper.send("");
  const std::optional<Json> reply = receive_json(keeper, kReplyLimit);
  if (!reply) return std::nullopt;
  pid = 0;  // it is gone, and its number free
  const std::string last_words = reply->at("last_words");
  return Death{reply->value("how", "") + (last_words.empty() ? "" : ": " + last_words),
               reply->at("signal"), reply->at("place")};
}

}  // namespace conform
