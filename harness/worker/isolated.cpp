#include "harness/worker/isolated.h"

#include <unistd.h>

#include <csignal>

#include "core/json.h"
#include "harness/worker/process.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

/// Lest it keep open the sockets of other jobs, whose closing is a signal.
void close_all_but(int kept) {
  close_range(STDERR_FILENO + 1, kept - 1, 0);
  close_range(kept + 1, ~0U, 0);
}

class Isolated final : public Implementation {
 public:
  Isolated(std::unique_ptr<Implementation> side, std::chrono::duration<double> time_limit)
      : side_(std::move(side)), time_limit_(time_limit) {}

  std::string name() const override { return side_->name(); }
  const Capabilities& capabilities() const override { return side_->capabilities(); }
  bool covers(const Schema& schema) const override { return side_->covers(schema); }
  void restart() override { child_.reset(); }

  Outcome run(const Request& request) override {
    // The child has the schema from the fork.
    if (!child_ || schema_ != request.call.schema) {
      schema_ = request.call.schema;
      child_.emplace([this](Channel& channel) { serve(channel); });
    }
    bool is_lost = false;
    child_->channel().send(encoded(request));
    std::optional<Outcome> outcome =
        await_outcome(child_->channel(), child_->pid(), time_limit_ * request.patience, is_lost);
    if (!outcome) outcome = Outcome::failure(Status::Crashed, child_->end());
    if (is_lost) restart();
    return *std::move(outcome);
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
    std::string line;
    for (auto read = Channel::Read::Line; read != Channel::Read::Closed;) {
      read = channel.receive(line, std::chrono::hours(1));
      if (read != Channel::Read::Line) continue;
      const Json request = Json::parse(line);
      std::vector<Call> calls;
      for (const Json& call : request[0])
        calls.push_back(bind_arguments(schema_, arguments_from_json(call)));
      const Outcome outcome =
          side_->run({calls[0], {request[1], request[2]}, request[3], std::span(calls).subspan(1)});
      channel.send(dump_json(outcome_to_json(outcome)));
    }
  }

  std::unique_ptr<Implementation> side_;
  std::chrono::duration<double> time_limit_;
  SchemaPtr schema_;
  std::optional<Fork> child_;
};

}  // namespace

std::unique_ptr<Implementation> isolated(std::unique_ptr<Implementation> side,
                                         std::chrono::duration<double> time_limit) {
  return std::make_unique<Isolated>(std::move(side), time_limit);
}

}  // namespace conform
