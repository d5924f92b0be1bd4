#include "harness/run/pairing.h"

#include <fmt/core.h>

#include <deque>

#include "core/case_file.h"
#include "core/catalog.h"
#include "core/text.h"
#include "harness/compare/device_rule.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/run/past.h"

namespace conform {
namespace {

/// About a thousand small calls.
std::shared_ptr<const Past> followed_by(std::shared_ptr<const Past> past, const Call& call) {
  constexpr std::int64_t kMostWeight = 1'000'000;
  std::int64_t weight = kMostWeight / 1000;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    weight += std::holds_alternative<TensorSpec::Values>(tensor.data) ? tensor.numel() : 0;
  });
  if (past && past->weight > kMostWeight) past.reset();
  return std::make_shared<const Past>(call, past, weight + (past ? past->weight : 0));
}

}  // namespace

std::uint64_t hash_without_data(Call call) {
  for (const auto& slot : call.tensors()) slot.spec->data = TensorSpec::Seed{};
  return stable_hash(to_text(case_file_of(call)));
}

std::string digest_without_data(const Call& call) {
  return fmt::format("{:016x}", hash_without_data(call));
}

std::uint64_t hash_without_sizes(const Call& call) {
  Call bare = call;
  for (const auto& slot : bare.tensors()) {
    for (std::int64_t& size : slot.spec->sizes) size = std::min<std::int64_t>(size, 2);
    slot.spec->strides = row_major_strides(slot.spec->sizes);
  }
  return hash_without_data(std::move(bare));
}

void Pairing::Member::restart() {
  side.restart();
  past.reset();
}

void Pairing::restart() {
  subject_.restart();
  reference_.restart();
  compiled_.clear();
}

void Pairing::restart_sides_with_data() {
  if (subject().holds_data) subject_.restart();
  if (reference().holds_data) reference_.restart();
  compiled_.clear();
}

FileStamps Pairing::take_loaded_files() {
  FileStamps files = subject_.side.take_loaded_files();
  files.merge(reference_.side.take_loaded_files());
  return files;
}

bool Pairing::would_compile(const Call& call) const {
  return compiles() && !compiled_.contains(hash_without_data(call));
}

bool Pairing::goes_to_cuda() const {
  return reference().devices == Devices::Cuda && has_storage() &&
         (subject().devices == Devices::Labels || subject().devices == Devices::Real);
}

std::optional<Call> Pairing::fitted(const Call& call) const {
  const bool keeps_labels =
      has_storage() && subject().devices == Devices::Labels && !reference().has_own_device();
  // A compiler gives an operator with that tag nothing else.
  const bool keeps_layouts = has_storage() && !call.schema->has_tag("needs_contiguous_strides");
  const bool keeps_gradients = autograd() != Autograd::None;
  if (!goes_to_cuda() && keeps_layouts && (keeps_labels || is_all_on_cpu(call)) &&
      (keeps_gradients || gradient_of(call) == Gradient::None))
    return std::nullopt;
  Call plain = keeps_labels ? call : on_device(call, goes_to_cuda() ? Device::cuda(0) : Device{});
  if (goes_to_cuda() && call.tensors().empty() && call.schema->find("device"))
    plain["device"] = Device::cuda(0);
  for (const auto& slot : plain.tensors()) {
    if (!keeps_layouts) *slot.spec = with_plain_layout(*slot.spec);
    if (!keeps_gradients) slot.spec->gradient = Gradient::None;
  }
  return plain == call ? std::nullopt : std::optional(std::move(plain));
}

Aspects Pairing::aspects(const Call& call) const {
  if (!has_storage()) return Aspects::NoStorage;
  if (reference().devices == Devices::Cuda && !is_all_on_cpu(call)) return Aspects::All;
  if (subject().has_own_device() || reference().has_own_device()) return Aspects::NoDevices;
  return is_moved(Side::Reference, call) ? Aspects::OnlyDevices : Aspects::All;
}

bool Pairing::is_moved(Side side, const Call& call) const {
  return side == Side::Reference && reference().devices != Devices::Labels &&
         !reference().has_own_device() && !is_all_on_cpu(call);
}

bool Pairing::wants_values(const Call& call) const {
  return subject().holds_data && reference().holds_data && !is_moved(Side::Reference, call) &&
         has_defined_values(*call.schema);
}

std::optional<Outcome> Pairing::obstacle(const Member& member, const Call& call) const {
  if (terms.cutoff && Clock::now() >= *terms.cutoff) return Outcome::declined(Gap::OutOfTime, "");
  const Capabilities& side = member.side.capabilities();
  if (call.schema->program && !side.runs_programs)
    return Outcome::declined(Gap::Unsupported, member.side.name() + " takes single calls only");
  if (!side.holds_data || largest_tensor(call) <= side.most_elements) return std::nullopt;
  return Outcome::declined(Gap::TooLarge, fmt::format("{} takes no tensor of more than {} elements",
                                                      member.side.name(), side.most_elements));
}

Request Pairing::request_for(const Call& call, const Call& as_sent, const Mode& mode) const {
  return {.call = as_sent,
          .mode = mode,
          .wants_values = wants_values(call),
          .patience = terms.patience,
          .time_left = terms.cutoff ? Seconds(*terms.cutoff - Clock::now()).count() : HUGE_VAL,
          .is_alone = terms.is_alone,
          .is_given = terms.is_given,
          .wants_gradients = runs_backward(call),
          .gradient_nudge = terms.gradient_nudge};
}

void Pairing::settle(Side side, const Call& call, Outcome& outcome) {
  Member& member = side == Side::Subject ? subject_ : reference_;
  if (member.side.capabilities().compiles) compiled_.insert(hash_without_data(call));
  // An operator may have no derivative, for any call or for this one.
  if (side == Side::Reference && outcome.failed_in_backward && outcome.status != Status::Declined)
    outcome = Outcome::declined(Gap::NoBackward, outcome.message);
  // No device is meant to have a kernel for each dtype that another has one for.
  if (side == Side::Subject && outcome.status == Status::Unimplemented &&
      aspects(call) == Aspects::NoDevices)
    outcome = Outcome::declined(Gap::Unsupported, outcome.message);
  if (is_moved(side, call)) outcome = with_devices_by_rule(call, std::move(outcome));
  member.has_died |= outcome.status == Status::Crashed;
  if (!member.side.capabilities().keeps_state) return;
  outcome.past = member.past;
  member.past = outcome.status == Status::Crashed ? nullptr : followed_by(member.past, call);
}

Outcome Pairing::ask(Side side, const Call& call, const Mode& mode, std::span<const Call> resized) {
  Member& member = side == Side::Subject ? subject_ : reference_;
  if (auto declined = obstacle(member, call)) return *std::move(declined);
  const auto moved = is_moved(side, call) ? std::optional(on_device(call, {})) : std::nullopt;
  Request request = request_for(call, moved ? *moved : call, mode);
  request.resized = resized;
  Outcome outcome = member.side.run(request);
  settle(side, call, outcome);
  return outcome;
}

std::vector<Outcome> Pairing::ask_many(Side side, std::span<const Call* const> calls,
                                       const Mode& mode) {
  Member& member = side == Side::Subject ? subject_ : reference_;
  std::deque<Call> moved;
  std::vector<Request> requests;
  for (const Call* call : calls) {
    if (obstacle(member, *call)) break;
    const Call& as_sent = is_moved(side, *call) ? moved.emplace_back(on_device(*call, {})) : *call;
    requests.push_back(request_for(*call, as_sent, mode));
  }
  if (requests.size() < 2) return {ask(side, *calls[0], mode)};
  std::vector<Outcome> outcomes = member.side.run_many(requests);
  for (std::size_t i = 0; i < outcomes.size(); ++i) settle(side, *calls[i], outcomes[i]);
  return outcomes;
}

Json Pairing::inquire(Side side, const Call& call, const Mode& mode, const Json& question) {
  Member& member = side == Side::Subject ? subject_ : reference_;
  if (!member.side.capabilities().answers_questions || obstacle(member, call) ||
      largest_tensor(call) > kMaxAllocated)
    return {};
  const std::string text = dump_json(question);
  const Call as_sent = is_moved(side, call) ? on_device(call, {}) : call;
  Request request = request_for(call, as_sent, mode);
  request.question = text;
  const Outcome answer = member.side.run(request);
  return answer.returned() ? Json::parse(answer.message) : Json();
}

Outcome Pairing::ask_reference(const Call& call) {
  Outcome outcome = ask(Side::Reference, call, reference().modes[0]);
  keep_if_dead(Side::Reference, call, subject().modes[0], outcome);
  return outcome;
}

Outcome Pairing::ask_subject(const Call& call, const Mode& mode) {
  Outcome outcome = ask(Side::Subject, call, mode);
  keep_if_dead(Side::Subject, call, mode, outcome);
  return outcome;
}

void Pairing::keep_if_dead(Side side, const Call& call, const Mode& mode, const Outcome& outcome) {
  if (outcome.status != Status::Crashed) return;
  const Outcome unasked = Outcome::declined(Gap::NotRun, "");
  deaths_aside_.push_back({is_moved(side, call) ? on_device(call, {}) : call, mode,
                           crash_of(side, outcome), side == Side::Subject ? outcome : unasked,
                           side == Side::Subject ? unasked : outcome});
}

}  // namespace conform
