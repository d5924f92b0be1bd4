#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/finding.h"
#include "core/json.h"
#include "harness/compare/compare.h"
#include "harness/run/interrupt.h"

namespace conform {

/// A subject and a reference. It gives each a call in the form that their capabilities allow.
class Pairing {
 public:
  /// What holds for the calls from now on. All but the last are fields of Request.
  struct Terms {
    double patience = 1;
    Deadline cutoff;
    bool is_alone = false;
    bool is_given = false;
    int gradient_nudge = 0;
    /// Only the first wrong result is reported, so those before this one go without values.
    std::size_t first_with_values = 0;
  };

  Pairing(Implementation& subject, Implementation& reference)
      : subject_{subject}, reference_{reference} {}

  Pair pair() const { return {subject_.side.name(), reference_.side.name()}; }
  const Capabilities& subject() const { return subject_.side.capabilities(); }
  const Capabilities& reference() const { return reference_.side.capabilities(); }
  bool has_storage() const { return subject().has_storage && reference().has_storage; }
  /// Unlike PyTorch's own kernels and compilers, such a side need not share eager's quirks.
  bool is_foreign_runtime() const { return !has_storage(); }
  Autograd autograd() const { return std::min(subject().autograd, reference().autograd); }
  /// Whether the subject follows its reference to cuda:0.
  bool goes_to_cuda() const;
  /// The call with the layouts, devices and gradients that this pair takes, if it has others.
  std::optional<Call> fitted(const Call& call) const;
  /// What can be compared on a call that fits.
  Aspects aspects(const Call& call) const;
  bool wants_values(const Call& call) const;
  bool runs_backward(const Call& call) const {
    return autograd() == Autograd::Backward && gradient_of(call) != Gradient::None;
  }

  Outcome ask(Side side, const Call& call, const Mode& mode, std::span<const Call> resized = {});
  /// As `Implementation::run_many`, it may stop early.
  std::vector<Outcome> ask_many(Side side, std::span<const Call* const> calls, const Mode& mode);
  /// Whether it pays to `ask_many`.
  bool runs_ahead() const {
    return has_storage() ? subject().runs_ahead || reference().runs_ahead
                         : subject().runs_ahead && subject().compiles;
  }

  /// The answer of a side that `answers_questions`, or null if it gives none.
  Json inquire(Side side, const Call& call, const Mode& mode, const Json& question);

  // For calls that are no cases. A death on one is a fact all the same, and is kept.
  Outcome ask_reference(const Call& call);
  Outcome ask_subject(const Call& call, const Mode& mode);
  void keep_if_dead(Side side, const Call& call, const Mode& mode, const Outcome& outcome);
  std::vector<Evidence> take_deaths_aside() { return std::exchange(deaths_aside_, {}); }

  bool has_died(Side side) const {
    return (side == Side::Subject ? subject_ : reference_).has_died;
  }

  void restart();
  /// Only a kernel that has data can overrun it.
  void restart_sides_with_data();
  FileStamps take_loaded_files();

  /// Whether a side compiles its calls, which makes each new kind of call costly.
  bool compiles() const { return subject().compiles || reference().compiles; }
  /// How many kinds of call such a side has been given since its last restart.
  std::size_t compilations() const { return compiled_.size(); }
  bool would_compile(const Call& call) const;

  Terms terms;

 private:
  struct Member {
    Implementation& side;
    std::shared_ptr<const Past> past;
    bool has_died = false;

    void restart();
  };

  std::optional<Outcome> obstacle(const Member& member, const Call& call) const;
  Request request_for(const Call& call, const Call& as_sent, const Mode& mode) const;
  /// The reference takes CPU tensors only, and the devices of its results come from a rule.
  bool is_moved(Side side, const Call& call) const;
  void settle(Side side, const Call& call, Outcome& outcome);

  Member subject_;
  Member reference_;
  std::set<std::uint64_t> compiled_;
  std::vector<Evidence> deaths_aside_;
};

/// Equal for calls that differ in their tensors' values alone.
std::uint64_t hash_without_data(Call call);
std::string digest_without_data(const Call& call);
/// The same, and in their sizes above 1.
std::uint64_t hash_without_sizes(const Call& call);

}  // namespace conform
