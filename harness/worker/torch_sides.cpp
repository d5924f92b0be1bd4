#include "harness/worker/torch_sides.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/text.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

constexpr std::size_t kMostRemembered = 2000;
constexpr int kPatienceWithCompilers = 6;
/// To fill gigabytes takes seconds, and an operator that has done so once will do it again.
constexpr int kMemoryDivisorOnceSpent = 8;
/// Well within a socket's buffer, so that sending never waits for a child that waits to reply.
constexpr std::size_t kMostBytesAhead = 1 << 16;

struct Description {
  std::string name;
  Capabilities capabilities;
  std::string required_tag;
};

const std::vector<Description>& descriptions() {
  static const std::vector<Description> kAll{
      {"torch-cpu",
       {.holds_data = true,
        .all_dtypes = true,
        .devices = Devices::CpuOnly,
        .usual_cases = 500,
        .runs_ahead = true}},
      {"torch-cuda",
       {.holds_data = true,
        .all_dtypes = true,
        .devices = Devices::Own,
        .usual_cases = 500,
        .runs_ahead = true}},
      {"torch-meta",
       {.all_dtypes = true, .devices = Devices::Own, .usual_cases = 300, .runs_ahead = true}},
      {"torch-fake", {.all_dtypes = true, .usual_cases = 300, .runs_ahead = true}},
      {"torch-symbolic",
       {.all_dtypes = true,
        .modes = {{std::string(kDispatcherOn), true}, {std::string(kDispatcherOff), true}},
        .usual_cases = 50}},
      {"torch-decomp",
       {.holds_data = true,
        .all_dtypes = true,
        .devices = Devices::CpuOnly,
        .usual_cases = 300,
        .runs_ahead = true},
       "decomposed"},
      {"onnx",
       {.holds_data = true,
        .devices = Devices::CpuOnly,
        .usual_cases = 480,
        .has_storage = false,
        .compiles = true}},
  };
  return kAll;
}

/// Without storage there is nothing to write to, so a call can only hand back tensors.
bool returns_its_effect(const Schema& schema) {
  const auto is_tensor = [](const Parameter& one) { return one.type.base == BaseType::Tensor; };
  return !schema.has_out() && !schema.results.empty() &&
         std::ranges::all_of(schema.results, is_tensor);
}

class TorchSide final : public Implementation {
 public:
  TorchSide(const Description& description, Supervisor& supervisor)
      : description_(description), supervisor_(supervisor) {}

  std::string name() const override { return description_.name; }
  const Capabilities& capabilities() const override { return description_.capabilities; }
  bool covers(const Schema& schema) const override {
    if (!capabilities().has_storage && !returns_its_effect(schema)) return false;
    return description_.required_tag.empty() || schema.has_tag(description_.required_tag);
  }
  void restart() override {
    remembered_.clear();
    ahead_.clear();
    child_.reset();
  }

  Outcome run(const Request& request) override {
    const std::string line = encode_request(name(), capabilities().holds_data, request);
    if (const auto found = remembered_.find(line); found != remembered_.end()) return found->second;
    std::optional<Outcome> outcome = take_from_ahead(line);
    for (int tries = 0; !outcome && tries < 2; ++tries) {
      send(line, request.call.op());
      outcome = receive(request.patience);
    }
    if (!outcome) return Outcome::failure(Status::Crashed, "took the whole worker down with it");
    if (outcome->message.starts_with("out of memory")) greedy_op_ = request.call.op();
    if (remembered_.size() >= kMostRemembered) remembered_.clear();
    if (outcome->status != Status::Crashed && child_ && !capabilities().holds_data)
      remembered_.emplace(line, *outcome);
    return *std::move(outcome);
  }

  /// A process that runs call after call keeps its code in the processor's caches.
  void expect(std::span<const Request> requests) override {
    ahead_.clear();
    std::vector<std::string> lines;
    std::size_t bytes = 0;
    for (const Request& request : requests) {
      std::string line = encode_request(name(), capabilities().holds_data, request);
      if (remembered_.contains(line) || std::ranges::count(lines, line) > 0) continue;
      bytes += line.size();
      if (bytes > kMostBytesAhead) break;
      lines.push_back(std::move(line));
    }
    if (lines.empty()) return;
    send(join(lines, "\n"), requests[0].call.op());
    for (auto line = lines.begin(); line != lines.end() && child_; ++line) {
      if (auto outcome = receive(requests[0].patience))
        ahead_.emplace_back(std::move(*line), *std::move(outcome));
    }
  }

 private:
  std::optional<Outcome> take_from_ahead(const std::string& line) {
    const auto found = std::ranges::find(ahead_, line, &Answered::first);
    if (found == ahead_.end()) return std::nullopt;
    Outcome outcome = std::move(found->second);
    ahead_.erase(found);
    return outcome;
  }

  void send(const std::string& lines, const std::string& op) {
    const std::int64_t memory =
        supervisor_.settings().memory_bytes / (op == greedy_op_ ? kMemoryDivisorOnceSpent : 1);
    if (!child_ || memory != memory_) {
      if (!child_) child_ = supervisor_.fork_child();
      child_->channel.send(fmt::format(R"({{"memory_bytes":{}}})", memory));
      memory_ = memory;
    }
    child_->channel.send(lines);
  }

  /// Nothing if the supervisor died, which is seldom the call's doing.
  std::optional<Outcome> receive(double patience) {
    const auto limit = supervisor_.settings().time_limit * patience *
                       (capabilities().compiles ? kPatienceWithCompilers : 1);
    bool is_lost = false;
    std::optional<Outcome> outcome = await_outcome(child_->channel, child_->pid, limit, is_lost);
    if (const auto cause = outcome ? std::nullopt : child_->cause_of_death()) {
      outcome = Outcome::failure(Status::Crashed, *cause);
    }
    if (is_lost) {
      remembered_.clear();
      child_.reset();
    }
    return outcome;
  }

  using Answered = std::pair<std::string, Outcome>;

  const Description& description_;
  Supervisor& supervisor_;
  std::optional<Supervisor::Child> child_;
  /// A request to a meta kernel has no data, so shrinking sends the same ones again and again.
  std::unordered_map<std::string, Outcome> remembered_;
  std::deque<Answered> ahead_;
  std::int64_t memory_ = 0;  ///< that the child may take
  std::string greedy_op_;    ///< the last that ran out of it
};

}  // namespace

std::vector<std::string> torch_side_names() {
  std::vector<std::string> names;
  for (const Description& description : descriptions()) names.push_back(description.name);
  return names;
}

bool is_torch_side(std::string_view name) {
  return std::ranges::count(descriptions(), name, &Description::name) > 0;
}

std::unique_ptr<Implementation> make_torch_side(std::string_view name, Supervisor& supervisor) {
  return std::make_unique<TorchSide>(*std::ranges::find(descriptions(), name, &Description::name),
                                     supervisor);
}

}  // namespace conform
