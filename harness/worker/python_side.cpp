#include "harness/worker/python_side.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <unordered_map>

#include "core/text.h"
#include "harness/run/interrupt.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

constexpr std::size_t kMostRemembered = 2000;
constexpr int kPatienceWithCompilers = 6;
constexpr int kPatienceWithSetUp = 4;
/// To fill gigabytes takes seconds, and an operator that has done so once will do it again.
constexpr int kMemoryDivisorOnceSpent = 8;
constexpr std::size_t kMostBytesAtOnce = 1 << 23;
/// Calls sent at once are meant to take a fraction of a second. If not, they get their time singly.
constexpr double kPatienceAtOnce = 0.2;

/// Without storage there is nothing to write to, so a call can only hand back tensors.
bool returns_its_effect(const Schema& schema) {
  const auto is_tensor = [](const Parameter& one) { return one.type.base == BaseType::Tensor; };
  return !schema.has_out() && !schema.results.empty() &&
         std::ranges::all_of(schema.results, is_tensor);
}

class PythonSide final : public Implementation {
 public:
  PythonSide(std::string name, const PythonSubject& subject, Supervisor& supervisor)
      : name_(std::move(name)), subject_(subject), supervisor_(supervisor) {}

  std::string name() const override { return name_; }
  const Capabilities& capabilities() const override { return subject_.capabilities; }
  bool covers(const Schema& schema) const override {
    const SchemaPtr own = supervisor_.torch()->catalog->find(schema.name);
    if (!own || (!capabilities().has_storage && !returns_its_effect(*own))) return false;
    return subject_.needs_tag.empty() || own->has_tag(subject_.needs_tag);
  }
  void restart() override {
    remembered_.clear();
    child_.reset();
  }
  FileStamps take_loaded_files() override { return std::exchange(newly_loaded_, {}); }

  Outcome run(const Request& request) override { return std::move(run_many({&request, 1})[0]); }

  std::vector<Outcome> run_many(std::span<const Request> requests) override {
    if (requests[0].call.op() == slow_op_) requests = requests.first(1);
    std::vector<std::optional<Outcome>> recalled;
    std::vector<std::string> texts;
    std::size_t bytes = 0;
    for (const Request& request : requests) {
      std::string text = encode_request(subject_.name, capabilities().holds_data, request);
      bytes += text.size();
      if (!recalled.empty() && bytes > kMostBytesAtOnce) break;
      if (!recalled.emplace_back(recall(text))) texts.push_back(std::move(text));
    }
    std::vector<Outcome> answers = texts.empty() ? std::vector<Outcome>{} : ask(texts, requests[0]);
    std::vector<Outcome> outcomes;
    outcomes.reserve(recalled.size());
    std::size_t next = 0;
    for (std::optional<Outcome>& earlier : recalled) {
      if (!earlier && next == answers.size()) break;
      if (!earlier) remember(std::move(texts[next]), answers[next]);
      outcomes.push_back(std::move(earlier ? *earlier : answers[next++]));
    }
    return outcomes;
  }

 private:
  using Texts = std::span<const std::string>;

  std::optional<Outcome> recall(const std::string& text) const {
    const auto found = remembered_.empty() ? remembered_.end() : remembered_.find(text);
    return found == remembered_.end() ? std::nullopt : std::optional(found->second);
  }

  void remember(std::string text, const Outcome& outcome) {
    if (remembered_.size() >= kMostRemembered) remembered_.clear();
    if (child_ && !capabilities().holds_data) remembered_.emplace(std::move(text), outcome);
  }

  /// The answers to the first of these, at least one. `lead` stands for them all.
  std::vector<Outcome> ask(Texts texts, const Request& lead, bool is_retry = false) {
    if (lead.call.op() != waited_for_) set_up_ = {};
    send(texts, lead);
    const double patience = capabilities().compiles ? kPatienceWithCompilers * lead.patience
                            : texts.size() > 1      ? std::min(lead.patience, kPatienceAtOnce)
                                                    : lead.patience;
    const auto limit = supervisor_.settings().time_limit * patience;
    std::vector<Outcome> answers;
    answers.reserve(texts.size());
    while (answers.size() < texts.size()) {
      Reply reply = await_reply(child_->channel, child_->pid, limit + set_up_, lead.time_left);
      if (texts.size() == 1 && reply.outcome && reply.outcome->hung_after > 0)
        reply = after_set_up(texts, lead, limit, std::move(reply));
      if (!reply.outcome) return after_death(texts, lead, is_retry);
      for (const std::string& file : reply.loaded_files) note_loaded(file);
      const std::optional<Gap> gap = reply.outcome->gap;
      if (gap == Gap::OutOfMemory) greedy_op_ = lead.call.op();
      // What a call has leaked or broken must not cost the next ones their verdicts.
      if (reply.is_lost || gap == Gap::OutOfMemory || gap == Gap::WorkerError) restart();
      if (reply.outcome->hung_after > 0 && texts.size() > 1) {
        if (capabilities().compiles) return ask(texts.first(texts.size() / 2), lead);
        slow_op_ = lead.call.op();
        return ask(texts.first(1), lead);
      }
      const bool asks_again = gap == Gap::WorkerError && !is_retry;
      answers.push_back(asks_again ? retried(texts[answers.size()], lead, reply.outcome->message)
                                   : *std::move(reply.outcome));
      if (!child_) break;
    }
    return answers;
  }

  /// A custom kernel may compile itself when it first gets a kind of call. So its first hang is
  /// waited out, and is none if the same call is then quick.
  Reply after_set_up(Texts texts, const Request& lead, Seconds limit, Reply hang) {
    hang.outcome = Outcome::hang(limit.count());
    if (!lead.call.schema->is_custom() || capabilities().compiles || lead.patience < 1 ||
        std::exchange(waited_for_, lead.call.op()) == lead.call.op())
      return hang;
    const Clock::time_point start = Clock::now();
    const auto time_left = [&] {
      return lead.time_left - Seconds(limit + (Clock::now() - start)).count();
    };
    const auto has_answered = [](const Reply& reply) { return reply.outcome && !reply.is_lost; };
    Reply first =
        await_reply(child_->channel, child_->pid, kPatienceWithSetUp * limit, time_left());
    if (!has_answered(first)) return hang;
    const Seconds taken = limit + (Clock::now() - start);
    send(texts, lead);
    if (!has_answered(await_reply(child_->channel, child_->pid, limit, time_left()))) return hang;
    set_up_ = 2 * taken;
    slow_op_.clear();
    return first;
  }

  /// The child answers a list in one go, so those before the fatal call are asked again.
  std::vector<Outcome> after_death(Texts texts, const Request& lead, bool is_retry) {
    const std::optional<Supervisor::Death> death = child_->cause_of_death();
    restart();
    if (!death && !is_retry) return ask(texts, lead, /*is_retry=*/true);
    const int place = texts.size() == 1 ? 0 : death ? death->place : -1;
    Outcome fatal = Outcome::failure(Status::Crashed,
                                     death ? death->how : "took the whole worker down with it");
    if (place < 0 || place >= std::ssize(texts)) return in_halves(texts, lead, fatal.message);
    std::vector<Outcome> answers;
    if (place > 0) answers = ask(texts.first(place), lead);
    if (std::ssize(answers) < place || (place > 0 && !child_)) return answers;
    restart();
    const bool may_be_from_outside = death && death->signal == SIGKILL && !is_retry;
    answers.push_back(may_be_from_outside ? retried(texts[place], lead, fatal.message) : fatal);
    return answers;
  }

  /// For a death in code that served several calls.
  std::vector<Outcome> in_halves(Texts texts, const Request& lead, const std::string& trouble) {
    const std::size_t half = texts.size() / 2;
    std::vector<Outcome> answers = ask(texts.first(half), lead);
    if (answers.size() < half || !child_) return answers;
    std::ranges::move(ask(texts.subspan(half), lead), std::back_inserter(answers));
    if (child_) answers[0] = Outcome::declined(Gap::OnlyInSharedCode, "the subject " + trouble);
    return answers;
  }

  /// Whether the trouble is the call's own, or was the process's.
  Outcome retried(const std::string& text, const Request& lead, const std::string& trouble) {
    Outcome again = std::move(ask({&text, 1}, lead, /*is_retry=*/true)[0]);
    restart();
    const bool recurs = again.status == Status::Crashed || again.gap == Gap::WorkerError;
    return recurs ? again : Outcome::declined(Gap::BadWorker, trouble);
  }

  void send(Texts texts, const Request& lead) {
    const bool is_greedy = lead.call.op() == greedy_op_ && !lead.is_given;
    const std::int64_t memory =
        supervisor_.settings().memory_bytes / (is_greedy ? kMemoryDivisorOnceSpent : 1);
    if (!child_ || memory != memory_) {
      if (!child_) child_ = supervisor_.fork_child();
      child_->channel.send(fmt::format(R"({{"memory_bytes":{}}})", memory));
      memory_ = memory;
    }
    std::string line = "[";
    for (const std::string& text : texts) line.append(text).push_back(',');
    line.back() = ']';
    child_->channel.send(line);
  }

  void note_loaded(const std::string& file) {
    if (file.starts_with(supervisor_.scratch().native())) return;
    if (loaded_.insert(file).second) newly_loaded_[file] = stamp_of(file);
  }

  std::string name_;
  const PythonSubject& subject_;
  Supervisor& supervisor_;
  std::unique_ptr<Supervisor::Child> child_;
  /// A request to a meta kernel has no data, so shrinking sends the same ones again and again.
  std::unordered_map<std::string, Outcome> remembered_;
  std::string slow_op_;      ///< the last of which a list of calls took too long
  std::string waited_for_;   ///< the last of which a hang was waited out
  Seconds set_up_{0};        ///< what its calls get beyond the limit
  std::int64_t memory_ = 0;  ///< that the child may take
  std::string greedy_op_;    ///< the last that ran out of it
  std::set<std::string> loaded_;
  FileStamps newly_loaded_;
};

}  // namespace

std::unique_ptr<Implementation> make_python_side(std::string name, const PythonSubject& subject,
                                                 Supervisor& supervisor) {
  return std::make_unique<PythonSide>(std::move(name), subject, supervisor);
}

}  // namespace conform
