#include "harness/worker/torch_sides.h"

#include <fmt/core.h>

#include <algorithm>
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
constexpr std::size_t kMostBytesOneByOne = 1 << 16;
constexpr std::size_t kMostBytesAtOnce = 1 << 20;
/// Calls sent at once are meant to take a fraction of a second. If not, they get their time singly.
constexpr double kPatienceAtOnce = 0.2;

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
    child_.reset();
  }

  Outcome run(const Request& request) override { return std::move(run_many({&request, 1})[0]); }

  std::vector<Outcome> run_many(std::span<const Request> requests) override {
    const std::string& op = requests[0].call.op();
    const bool at_once = requests.size() > 1 && op != fragile_op_;
    std::vector<std::optional<Outcome>> recalled;
    std::vector<std::string> texts;
    std::size_t bytes = 0;
    for (const Request& request : requests) {
      std::string text = encode_request(description_.name, capabilities().holds_data, request);
      bytes += text.size();
      if (!recalled.empty() && bytes > (at_once ? kMostBytesAtOnce : kMostBytesOneByOne)) break;
      if (!recalled.emplace_back(recall(text))) texts.push_back(std::move(text));
    }
    std::vector<Outcome> answers = at_once ? ask_at_once(texts, op, requests[0].patience)
                                           : ask_one_by_one(texts, op, requests[0].patience);
    if (at_once && answers.size() < texts.size()) {
      fragile_op_ = op;
      return run_many(requests);
    }
    std::vector<Outcome> outcomes;
    outcomes.reserve(recalled.size());
    std::size_t next = 0;
    for (std::optional<Outcome>& earlier : recalled) {
      if (!earlier && next == answers.size()) break;
      if (!earlier) remember(std::move(texts[next]), answers[next], op);
      outcomes.push_back(std::move(earlier ? *earlier : answers[next++]));
    }
    return outcomes;
  }

 private:
  std::optional<Outcome> recall(const std::string& text) const {
    const auto found = remembered_.empty() ? remembered_.end() : remembered_.find(text);
    return found == remembered_.end() ? std::nullopt : std::optional(found->second);
  }

  void remember(std::string text, const Outcome& outcome, const std::string& op) {
    if (outcome.message.starts_with(kOutOfMemory)) greedy_op_ = op;
    if (remembered_.size() >= kMostRemembered) remembered_.clear();
    if (outcome.status != Status::Crashed && child_ && !capabilities().holds_data)
      remembered_.emplace(std::move(text), outcome);
  }

  /// The child answers all in one go, so if it is lost, no call can be blamed, and some have no
  /// answer.
  std::vector<Outcome> ask_at_once(const std::vector<std::string>& texts, const std::string& op,
                                   double patience) {
    std::vector<Outcome> answers;
    if (texts.empty()) return answers;
    answers.reserve(texts.size());
    send("[" + join(texts, ",") + "]", op);
    while (answers.size() < texts.size()) {
      std::optional<Outcome> outcome = receive(std::min(patience, kPatienceAtOnce));
      if (!child_) break;
      answers.push_back(*std::move(outcome));
    }
    return answers;
  }

  /// The last answer is that of the call on which the child was lost, if it was.
  std::vector<Outcome> ask_one_by_one(const std::vector<std::string>& texts, const std::string& op,
                                      double patience) {
    std::vector<Outcome> answers;
    if (texts.empty()) return answers;
    for (int tries = 0; answers.empty() && tries < 2; ++tries) {
      send("[" + join(texts, "]\n[") + "]", op);
      while (child_ && answers.size() < texts.size()) {
        if (auto outcome = receive(patience)) answers.push_back(*std::move(outcome));
      }
    }
    if (answers.empty())
      answers.push_back(Outcome::failure(Status::Crashed, "took the whole worker down with it"));
    return answers;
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
    if (is_lost) restart();
    return outcome;
  }

  const Description& description_;
  Supervisor& supervisor_;
  std::optional<Supervisor::Child> child_;
  /// A request to a meta kernel has no data, so shrinking sends the same ones again and again.
  std::unordered_map<std::string, Outcome> remembered_;
  std::string fragile_op_;   ///< the last on which a child was lost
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
