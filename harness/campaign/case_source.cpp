#include "harness/campaign/case_source.h"

namespace conform {

std::optional<Case> GivenCases::next() {
  if (waiting_.empty()) return std::nullopt;
  Case first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

GeneratedCases::GeneratedCases(const SchemaPtr& schema, const Catalog& catalog,
                               const DrawOptions& options, Examiner& examiner,
                               const std::vector<Call>& corpus, std::uint64_t seed,
                               std::int64_t count)
    : generator_(schema, catalog, options,
                 [&examiner](const Call& call) { return examiner.ask_reference(call); }),
      choices_(random_choices(seed)),
      seeds_(&corpus) {
  for (const Call& call : corpus) {
    if (call.op() == schema->name) add(call);
  }
  left_ = std::max(count - given_left(), count / 2);
}

std::optional<Case> GeneratedCases::next() {
  if (given_left() > 0) return GivenCases::next();
  if (left_ == 0) return std::nullopt;
  --left_;
  // Only now, since scaling them down takes calls.
  if (seeds_ != nullptr) generator_.start_from(*std::exchange(seeds_, nullptr));
  return Case{generator_.next(*choices_)};
}

void GeneratedCases::observe(const Case& one, const Verdict& verdict) {
  generator_.observe(one.drawn, verdict.reference, verdict.subject_refused);
}

}  // namespace conform
