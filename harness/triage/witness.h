#pragma once

#include "core/json.h"
#include "core/run_results.h"

namespace conform {

/// The calls by which an entry of a known list stands for one finding (docs/known-lists.md).
struct Witness {
  std::string op;
  Pair pair;
  std::string mode;
  Mismatch mismatch;
  std::vector<std::string> needs;
  /// Like needs, but of its most ordinary case: "empty-list". They are no part of an id.
  std::vector<std::string> oddities;
  std::string arguments;             ///< as `arguments_text` gives them
  std::vector<std::string> earlier;  ///< the same, of the calls that must come first
  std::string gives;                 ///< see `wrong_sizes`
  /// To replay it would prove nothing, as it needs luck, or would take long, as it hangs.
  bool is_unsteady = false;
  std::string group;
  std::string code;  ///< see `CodeOrigin::code`
  std::set<std::string> examples;
  std::vector<std::string> passing;
};

/// How closely a witness names a finding, before any call is run. The closest comes first.
enum class Likeness { SamePair, SameOverload, SameGroup, None };

Likeness likeness_of(const Witness& witness, const Finding& finding);

/// An oddity that the witness could not do without and the finding does, if the code at fault has
/// changed in between. Then a new fault has been counted under the old one.
std::optional<std::string> oddity_outgrown(const Witness& witness, const Finding& finding);

/// What a custom fake kernel gives, if its sizes are at fault. One that is wrong on every call has
/// no passing calls, and only this tells that it has changed.
std::string wrong_sizes(const Evidence& evidence);

/// `passed` are the calls that the finding's task has kept.
Witness witness_for(const Finding& finding, const std::vector<PassedCall>& passed);

Json witness_to_json(const Witness& witness);
/// Throws InputError.
Witness witness_from_json(const Json& json);

/// Those of an entry or a witness. Throws InputError.
std::vector<std::string> needs_field(const Json& object);
/// Each as `arguments_text` gives it. Throws InputError.
std::vector<std::string> calls_field(const Json& object, const std::string& key);

}  // namespace conform
