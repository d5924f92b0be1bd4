#include "harness/worker/isolated.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "core/json.h"
#include "harness/worker/process.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

/// Lest it keep open the sockets of other jobs, whose closing is a signal.
void close_all_but(int kept) {
  // Older systems, which the wheel is for, have no close_range.
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && descriptor != kept) close(descriptor);
  }
}

/// Beyond what the process has.
void cap_memory(std::int64_t allowance) {
  std::int64_t pages = 0;
  std::ifstream sizes("/proc/self/statm");
  for (int field = 0; field < 6; ++field) sizes >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(pages * getpagesize() + allowance, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
}

class Isolated final : public Implementation {
 public:
  Isolated(std::unique_ptr<Implementation> side, const CallLimits& limits)
      : side_(std::move(side)), capabilities_(side_->capabilities()), limits_(limits) {
    capabilities_.keeps_state = true;
  }

  std::string name() const override { return side_->name(); }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& schema) const override { return side_->covers(schema); }
  void restart() override { child_.reset(); }

  Outcome run(const Request& request) override {
    // The child has the schema from the fork.
    if (!child_ || schema_ != request.call.schema) {
      schema_ = request.call.schema;
      child_.emplace([this](Channel& channel) { serve(channel); });
    }
    child_->forget_output();
    child_->channel().send(encoded(request));
    Reply reply = await_reply(child_->channel(), child_->pid(),
                              limits_.time_limit * request.patience, request.time_left);
    if (!reply.outcome) reply.outcome = Outcome::failure(Status::Crashed, child_->end());
    if (reply.is_lost || reply.outcome->gap == Gap::OutOfMemory) restart();
    return *std::move(reply.outcome);
  }

 private:
  static std::string encoded(const Request& request) {
    Json calls = Json::array({arguments_to_json(named_arguments(request.call))});
    for (const Call& call : request.resized)
      calls.push_back(arguments_to_json(named_arguments(call)));
    return dump_json(
        Json::array({calls, request.mode.name, request.mode.symbolic, request.wants_values}));
  }

  void serve(Channel& channel) {
    close_all_but(channel.descriptor());
    std::signal(SIGINT, SIG_IGN);
    cap_memory(limits_.memory_bytes);
    std::string line;
    for (auto read = Channel::Read::Line; read != Channel::Read::Closed;) {
      read = channel.receive(line, std::chrono::hours(1));
      if (read != Channel::Read::Line) continue;
      const Json request = Json::parse(line);
      std::vector<Call> calls;
      for (const Json& call : request[0])
        calls.push_back(bind_arguments(schema_, arguments_from_json(call)));
      try {
        channel.send(dump_json(outcome_to_json(side_->run(
            {calls[0], {request[1], request[2]}, request[3], std::span(calls).subspan(1)}))));
      } catch (const std::bad_alloc& error) {
        channel.send(dump_json(outcome_to_json(Outcome::declined(Gap::OutOfMemory, error.what()))));
      }
    }
  }

  std::unique_ptr<Implementation> side_;
  Capabilities capabilities_;
  CallLimits limits_;
  SchemaPtr schema_;
  std::optional<Fork> child_;
};

}  // namespace

std::unique_ptr<Implementation> isolated(std::unique_ptr<Implementation> side,
                                         const CallLimits& limits) {
  return std::make_unique<Isolated>(std::move(side), limits);
}

}  // namespace conform
