#include "harness/run/pairing.h"

#include <fmt/core.h>

#include <deque>

#include "core/case_file.h"
#include "core/catalog.h"
#include "core/text.h"
#include "harness/compare/device_rule.h"
#include "harness/edit/call_edits.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

std::uint64_t hash_without_data(Call call) {
  for (const auto& slot : call.tensors()) slot.spec->data = TensorSpec::Seed{};
  return stable_hash(to_text(case_file_of(call)));
}

bool is_too_large(const Call& call, const Capabilities& side) {
  return side.holds_data && largest_tensor(call) > side.most_elements;
}

}  // namespace

Pairing::Pairing(Implementation& subject, Implementation& reference)
    : subject_(subject), reference_(reference) {
  const auto lacks_bounds = [](const Capabilities& side) {
    return side.holds_data && !side.gives_bounds;
  };
  if (lacks_bounds(subject.capabilities()) && lacks_bounds(reference.capabilities())) {
    oracle_ = make_oracle();
  }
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

bool Pairing::would_compile(const Call& call) const {
  return compiles() && !compiled_.contains(hash_without_data(call));
}

std::optional<Outcome> Pairing::third_opinion(const Call& call) {
  if (!oracle_ || !oracle_->covers(*call.schema)) return std::nullopt;
  Outcome outcome = run(*oracle_, on_device(call, {}), {});
  return outcome.returned() ? std::optional(std::move(outcome)) : std::nullopt;
}

Aspects Pairing::aspects(const Call& call) const {
  if (!has_storage()) return Aspects::NoStorage;
  if (subject().devices == Devices::Own || reference().devices == Devices::Own) {
    return Aspects::NoDevices;
  }
  const bool one_is_bound_to_cpu = subject().devices != reference().devices;
  return one_is_bound_to_cpu && !is_all_on_cpu(call) ? Aspects::OnlyDevices : Aspects::All;
}

std::optional<Call> Pairing::moved_for(const Implementation& side, const Call& call) const {
  if (is_all_on_cpu(call)) return std::nullopt;
  const Aspects compared = aspects(call);
  const bool keeps_labels = side.capabilities().devices == Devices::Labels &&
                            (compared == Aspects::All || compared == Aspects::OnlyDevices);
  return keeps_labels ? std::nullopt : std::optional(on_device(call, {}));
}

bool Pairing::wants_values(const Call& call) const {
  return subject().holds_data && reference().holds_data && aspects(call) != Aspects::OnlyDevices &&
         has_defined_values(*call.schema);
}

Outcome Pairing::run(Implementation& side, const Call& call, const Mode& mode,
                     std::span<const Call> resized) {
  if (is_too_large(call, side.capabilities())) {
    return Outcome::failure(Status::Declined,
                            fmt::format("{} takes no tensor of more than {} elements", side.name(),
                                        side.capabilities().most_elements));
  }
  if (side.capabilities().compiles) compiled_.insert(hash_without_data(call));
  const std::optional<Call> moved = moved_for(side, call);
  if (!moved) return side.run({call, mode, wants_values(call), resized, patience_});
  Outcome outcome = side.run({*moved, mode, wants_values(call), {}, patience_});
  return aspects(call) == Aspects::OnlyDevices ? with_devices_by_rule(call, std::move(outcome))
                                               : outcome;
}

bool Pairing::runs_ahead() const {
  return (subject().runs_ahead || reference().runs_ahead) && has_storage() && !compiles();
}

std::vector<Outcome> Pairing::ask_many(Side which, std::span<const Call* const> calls) {
  Implementation& side = which == Side::Subject ? subject_ : reference_;
  const Mode& mode = side.capabilities().modes[0];
  std::deque<Call> moved;
  std::vector<Request> requests;
  for (const Call* call : calls) {
    if (is_too_large(*call, side.capabilities())) break;
    auto other = moved_for(side, *call);
    const Call& given = other ? moved.emplace_back(*std::move(other)) : *call;
    requests.push_back({given, mode, wants_values(*call), {}, patience_});
  }
  if (requests.size() < 2 || compiles()) return {run(side, *calls[0], mode)};
  std::vector<Outcome> outcomes = side.run_many(requests);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (&requests[i].call != calls[i] && aspects(*calls[i]) == Aspects::OnlyDevices)
      outcomes[i] = with_devices_by_rule(*calls[i], std::move(outcomes[i]));
  }
  return outcomes;
}

}  // namespace conform
