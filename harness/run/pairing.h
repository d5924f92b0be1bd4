#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/finding.h"
#include "harness/compare/compare.h"

namespace conform {

/// A subject and a reference. It gives each a call in the form that their capabilities allow.
class Pairing {
 public:
  Pairing(Implementation& subject, Implementation& reference);

  Pair pair() const { return {subject_.name(), reference_.name()}; }
  const Capabilities& subject() const { return subject_.capabilities(); }
  const Capabilities& reference() const { return reference_.capabilities(); }
  bool has_storage() const { return subject().has_storage && reference().has_storage; }
  /// What can be compared on this call.
  Aspects aspects(const Call& call) const;

  Outcome ask_reference(const Call& call) { return run(reference_, call, reference().modes[0]); }
  Outcome ask_subject(const Call& call, const Mode& mode, std::span<const Call> resized = {}) {
    return run(subject_, call, mode, resized);
  }
  /// In the side's first mode. As `Implementation::run_many`, it may stop early.
  std::vector<Outcome> ask_many(Side which, std::span<const Call* const> calls);
  /// Whether it pays to `ask_many`.
  bool runs_ahead() const;
  /// The oracle's, if both sides give values and neither gives bounds.
  std::optional<Outcome> third_opinion(const Call& call);

  void restart();
  /// Only a kernel that has data can overrun it.
  void restart_sides_with_data();
  /// The share of the time limit after which a call counts as hung.
  void set_patience(double patience) { patience_ = patience; }

  /// Whether a side compiles its calls, which makes each new kind of call costly.
  bool compiles() const { return subject().compiles || reference().compiles; }
  /// How many kinds of call such a side has been given since its last restart.
  std::size_t compilations() const { return compiled_.size(); }
  bool would_compile(const Call& call) const;

 private:
  /// The call as that side gets it, if not as it is.
  std::optional<Call> moved_for(const Implementation& side, const Call& call) const;
  bool wants_values(const Call& call) const;
  Outcome run(Implementation& side, const Call& call, const Mode& mode,
              std::span<const Call> resized = {});

  Implementation& subject_;
  Implementation& reference_;
  std::unique_ptr<Implementation> oracle_;
  std::set<std::uint64_t> compiled_;
  double patience_ = 1;
};

}  // namespace conform
