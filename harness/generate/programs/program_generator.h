#pragma once

#include <unordered_set>

#include "harness/generate/programs/children.h"

namespace conform {

struct ProgramOptions {
  std::size_t most_calls = 1;
  /// All operators that were named, which are likely to matter together.
  std::vector<SchemaPtr> companions;
};

/// Makes programs around the calls of one overload.
class ProgramGenerator {
 public:
  ProgramGenerator(SchemaPtr schema, const Catalog& catalog, const DrawOptions& options,
                   ProgramOptions programs, Generator::AskReference ask);

  void start_from(const std::vector<Call>& calls);
  /// A single call, if no valid one is found to build on.
  Drawn next(Choices& choices);
  /// A program that took a new branch is varied. So is one that a pass has changed, since no other
  /// is compared.
  void observe(const Call& program, const Trail& trail, bool was_compared);

 private:
  std::optional<Call> valid_call(Choices& choices, const SchemaPtr& schema);
  void add_further_calls(Growth& growth, std::size_t until_room);
  Generator& generator_of(const SchemaPtr& schema);
  std::optional<Call> draw_anew(Choices& choices);
  /// The call as it was drawn, after others that make its arguments (feeds.h).
  std::optional<Call> draw_feeding(Choices& choices, const Call& named);
  /// The call, fitted to what others have made of its first tensor.
  std::optional<Call> draw_around(Choices& choices, const Call& named);
  /// Grows one of the usual calls alone, in the hope that the named overload is among them.
  std::optional<Call> draw_in_its_usual_company(Choices& choices, const TensorSpec& input);
  /// Of a few rivals, the one that is least like those before it.
  std::optional<Call> most_varied(bool has_rivals,
                                  const std::function<std::optional<Call>()>& draw_one);
  std::optional<Call> draw_child(Choices& choices, const Call& parent, Change change);
  /// The finished program, if it still has the named overload, and the reference takes it.
  std::optional<Call> accepted(Growth& growth);

  SchemaPtr schema_;
  const Catalog& catalog_;
  DrawOptions options_;
  ProgramOptions programs_;
  Generator::AskReference ask_;
  std::vector<SchemaPtr> surroundings_;
  std::map<std::string, Generator> generators_;
  std::optional<Drawn> last_refused_;
  /// To be run once more, with other values.
  std::optional<Call> compiled_;
  Variety variety_;
  std::vector<Call> parents_;
  std::vector<Call> acted_on_;
  std::unordered_set<std::uint64_t> branches_;
  std::int64_t hopes_left_ = 300;  ///< that the usual calls include the named one
};

}  // namespace conform
