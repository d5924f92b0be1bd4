#pragma once

#include <functional>
#include <set>

#include "core/catalog.h"
#include "core/outcome.h"
#include "harness/generate/aims.h"
#include "harness/generate/drawn.h"
#include "harness/generate/families/families.h"
#include "harness/generate/guess.h"
#include "harness/generate/near_misses.h"
#include "harness/generate/signatures.h"
#include "harness/generate/value_sets.h"
#include "harness/generate/variety.h"

namespace conform {

/// Makes the calls of one overload, and learns from what the reference says to them.
class Generator {
 public:
  using AskReference = std::function<Outcome(const Call&)>;
  /// The numbers and quoted words in the source of the kernels that a call runs through.
  using ReadSource = std::function<std::string(const Call&)>;

  /// `ask` tells whether a call is valid, and the sizes of its results, for `out` tensors.
  Generator(SchemaPtr schema, const Catalog& catalog, DrawOptions options, AskReference ask,
            ReadSource read_source = {});

  /// Calls to vary. Large ones are scaled down, and made first at that size.
  void start_from(const std::vector<Call>& calls);
  /// Calls to make first, as they are, and never to vary.
  void lead_with(const std::vector<Call>& calls);
  Drawn next(Choices& choices);
  /// Learns from a call that it did not draw, as `observe` does.
  void learn(const Drawn& drawn, const Outcome& reference, bool subject_refused);
  /// Whether `next` still has calls that it was given.
  bool has_given_calls() const { return !given_.empty(); }
  /// A step away from a call of the caller's choosing. It may put `constant` into the call.
  /// In the place of a step from one with a tensor past the cap, it draws anew.
  Drawn vary(Choices& choices, const Drawn& parent, const std::optional<Value>& constant);
  /// Tells what became of a call. One that the subject refused is not built on: the
  /// reference may only have failed to check it.
  void observe(const Drawn& drawn, const Outcome& reference, bool subject_refused);

 private:
  Drawn draw_anew(Choices& choices);
  /// It has no valid call, or only ones with an empty tensor, which prove little.
  bool is_lost() const { return family_ == nullptr && seeds_.empty() && !has_full_call_; }
  /// A call without its finishing touches, and with no tensor past the cap or the given ones.
  Drawn draw_unfinished(Choices& choices, Draw& draw);
  Drawn search(Draw& draw);
  /// Searches for a custom operator's first valid calls before any case is spent on that.
  void scout(Choices& choices);
  void read_source(const Call& call);
  /// Of a few calls of that origin, the one that is least like those before it.
  Drawn draw_varied(Choices& choices, Draw& draw, Origin origin);
  Origin pick_origin(Draw& draw) const;
  Drawn draw_inputs(Draw& draw, Origin origin);
  Drawn usable_or(const Call& parent, Drawn drawn) const;
  Drawn finish(Draw& draw, Drawn drawn);
  Call with_finishing_touches(Draw& draw, Call call);
  const Call& some_valid_call(Draw& draw) const;
  void keep_valid(const Call& call);

  // stays.cpp

  Drawn draw_new_signature(Choices& choices);
  Drawn draw_same_signature(Choices& choices);
  /// Unfinished calls, the most wanted first.
  std::vector<Drawn> candidates_for(Choices& choices, Aim aim);
  Drawn draw_aimed(Choices& choices);
  Drawn draw_next_values(Choices& choices);

  SchemaPtr schema_;
  /// For an `out=` overload its functional sibling, whose calls are what is drawn and kept.
  SchemaPtr drawn_schema_;
  DrawOptions options_;
  AskReference ask_;
  ReadSource read_source_;
  Hints in_source_;
  Variety variety_;
  bool has_scouted_ = false;
  const Family* family_;
  std::vector<Call> given_;
  std::vector<Call> seeds_;
  std::vector<Call> valid_;
  NearMisses near_misses_;
  std::set<std::uint64_t> seen_;
  bool has_full_call_ = false;
  std::int64_t largest_kept_;
  std::int64_t largest_given_ = 0;
  std::int64_t passed_over_ = 0;
  std::int64_t guesses_ = 0;
  std::int64_t valid_guesses_ = 0;

  /// The signature that a side which compiles is being kept on.
  struct Stay {
    Drawn drawn;
    std::int64_t cases = 1;
    bool is_refused = false;
    std::vector<ValueSet> unused_value_sets;
  };
  std::optional<Stay> stay_;
  Novelty novelty_;
};

/// One call of the family, with what it left out guessed. Throws InputError if the family does
/// not fit the schema.
Call draw_from_family(Draw& draw, const Family& family, const SchemaPtr& schema);

}  // namespace conform
