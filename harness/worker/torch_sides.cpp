#include "harness/worker/torch_sides.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <unordered_map>

#include "harness/worker/protocol.h"

namespace conform {
namespace {

constexpr std::size_t kMostRemembered = 2000;
constexpr int kPatienceWithCompilers = 6;

struct Description {
  std::string name;
  Capabilities capabilities;
  std::string required_tag;
};

const std::vector<Description>& descriptions() {
  static const std::vector<Description> kAll{
      {"torch-cpu",
       {.holds_data = true, .all_dtypes = true, .devices = Devices::CpuOnly, .usual_cases = 500}},
      {"torch-cuda",
       {.holds_data = true, .all_dtypes = true, .devices = Devices::Own, .usual_cases = 500}},
      {"torch-meta", {.all_dtypes = true, .devices = Devices::Own, .usual_cases = 300}},
      {"torch-fake", {.all_dtypes = true, .usual_cases = 300}},
      {"torch-symbolic",
       {.all_dtypes = true,
        .modes = {{std::string(kDispatcherOn), true}, {std::string(kDispatcherOff), true}},
        .usual_cases = 50}},
      {"torch-decomp",
       {.holds_data = true, .all_dtypes = true, .devices = Devices::CpuOnly, .usual_cases = 300},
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

/// How long the process has been ready to run without a core to run on.
std::chrono::nanoseconds time_kept_waiting(pid_t pid) {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::ifstream(fmt::format("/proc/{}/schedstat", pid)) >> running >> waiting;
  return std::chrono::nanoseconds(waiting);
}

class TorchSide final : public Implementation {
 public:
  TorchSide(const Description& description, Supervisor& supervisor)
      : description_(description), supervisor_(supervisor) {}
  ~TorchSide() override { end_child(false); }

  std::string name() const override { return description_.name; }
  const Capabilities& capabilities() const override { return description_.capabilities; }
  bool covers(const Schema& schema) const override {
    if (!capabilities().has_storage && !returns_its_effect(schema)) return false;
    return description_.required_tag.empty() || schema.has_tag(description_.required_tag);
  }
  void restart() override { end_child(false); }

  Outcome run(const Request& request) override {
    const std::string line = encode_request(name(), capabilities().holds_data, request);
    if (const auto found = remembered_.find(line); found != remembered_.end()) return found->second;
    std::optional<Outcome> outcome = exchange(line);
    if (!outcome) outcome = exchange(line);
    if (!outcome) return Outcome::failure(Status::Crashed, "took the whole worker down with it");
    if (remembered_.size() >= kMostRemembered) remembered_.clear();
    if (child_ && !capabilities().holds_data) remembered_.emplace(line, *outcome);
    return *std::move(outcome);
  }

 private:
  /// Nothing if the supervisor died, which is seldom the call's doing.
  std::optional<Outcome> exchange(const std::string& line) {
    if (!child_) child_ = supervisor_.fork_child();
    const auto limit =
        supervisor_.settings().time_limit * (capabilities().compiles ? kPatienceWithCompilers : 1);
    std::string reply;
    Channel::Read read =
        child_->channel.send(line) ? child_->channel.receive(reply, limit) : Channel::Read::Closed;
    // A busy machine is no hang.
    if (read == Channel::Read::TimedOut)
      read = child_->channel.receive(reply, time_kept_waiting(child_->pid));
    if (read == Channel::Read::Line) return decode_outcome(reply);
    const std::optional<std::string> how = end_child(read == Channel::Read::Closed);
    if (read == Channel::Read::TimedOut) {
      return Outcome::failure(Status::Crashed, fmt::format("hung for {} s", limit.count()));
    }
    if (read == Channel::Read::Interrupted)
      return Outcome::failure(Status::Declined, "interrupted");
    if (!how) return std::nullopt;
    return Outcome::failure(Status::Crashed, *how);
  }

  std::optional<std::string> end_child(bool dying) {
    remembered_.clear();
    const auto child = std::exchange(child_, std::nullopt);
    return child ? supervisor_.reap(*child, dying) : std::nullopt;
  }

  const Description& description_;
  Supervisor& supervisor_;
  std::optional<Supervisor::Child> child_;
  /// A request to a meta kernel has no data, so shrinking sends the same ones again and again.
  std::unordered_map<std::string, Outcome> remembered_;
};

}  // namespace

std::vector<std::string> torch_side_names() {
  std::vector<std::string> names;
  for (const Description& description : descriptions()) names.push_back(description.name);
  return names;
}

std::unique_ptr<Implementation> make_torch_side(std::string_view name, Supervisor& supervisor) {
  return std::make_unique<TorchSide>(*std::ranges::find(descriptions(), name, &Description::name),
                                     supervisor);
}

}  // namespace conform
