#pragma once

#include <deque>

#include "harness/generate/generator.h"
#include "harness/generate/programs/program_generator.h"
#include "harness/run/examiner.h"

namespace conform {

struct Case {
  Drawn drawn;
  bool is_given = false;      ///< by the user, so it runs as it is and is not left out unsaid
  std::vector<Call> earlier;  ///< to be made first, by fresh processes
  bool is_stored = false;     ///< it was kept for what it showed, so it gets every mode
};

/// Where the cases of one overload and pair come from.
class CaseSource {
 public:
  virtual ~CaseSource() = default;
  /// Nothing once it has run out. It may be asked again before it has observed the last.
  virtual std::optional<Case> next() = 0;
  virtual void observe(const Case& /*one*/, const Verdict& /*verdict*/) {}
  /// How many of the user's cases are still to come. They come first.
  virtual std::int64_t given_left() const { return 0; }
};

/// The user's cases, each once.
class GivenCases : public CaseSource {
 public:
  void add(Case one) { waiting_.push_back(std::move(one)); }
  void add(Call call, std::vector<Call> earlier = {}) {
    add({{std::move(call), Origin::Given}, true, std::move(earlier)});
  }
  std::optional<Case> next() override;
  std::int64_t given_left() const override { return std::ssize(waiting_); }

 private:
  std::deque<Case> waiting_;
};

/// Now and then has the inexact inputs of a generated call require gradients, if the pair knows
/// of such. Calls that one compiled kernel can serve are treated alike.
Call with_gradients(const Pairing& sides, Call call);

/// The cases of a corpus as they are, and then generated ones: `count` in all, but at least half
/// as many generated.
class GeneratedCases final : public GivenCases {
 public:
  GeneratedCases(const SchemaPtr& schema, const Catalog& catalog, const DrawOptions& options,
                 Examiner& examiner, const std::vector<Call>& corpus, std::uint64_t seed,
                 std::int64_t count);

  std::optional<Case> next() override;
  void observe(const Case& one, const Verdict& verdict) override;
  /// From here on, its cases are programs around the overload.
  void make_programs(const SchemaPtr& schema, const Catalog& catalog,
                     const ProgramOptions& programs);
  void allow_more(std::int64_t count) { left_ += count; }
  Generator& generator() { return generator_; }
  Choices& choices() { return *choices_; }

 private:
  /// Code that was compiled for dynamic sizes is run at a second set of them.
  Call at_other_sizes(Call call);

  Examiner& examiner_;
  DrawOptions options_;
  std::uint64_t signature_ = 0;  ///< of the last case
  std::int64_t cases_of_signature_ = 0;
  Generator generator_;
  std::optional<ProgramGenerator> programs_;
  std::unique_ptr<Choices> choices_;
  const std::vector<Call>* seeds_;  ///< until the generator has them
  std::int64_t left_;
};

}  // namespace conform
