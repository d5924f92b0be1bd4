#include "harness/campaign/case_source.h"

#include "harness/edit/call_edits.h"

namespace conform {

std::optional<Case> GivenCases::next() {
  if (waiting_.empty()) return std::nullopt;
  Case first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

Call with_gradients(const Pairing& sides, Call call) {
  // Autograd refuses to write to a leaf, and on a device that is only a label it aborts.
  if (sides.autograd() == Autograd::None || !is_all_on_cpu(call) ||
      std::ranges::any_of(call.schema->arguments, &Parameter::written))
    return call;
  const bool runs_backward = sides.autograd() == Autograd::Backward;
  std::uint64_t seed = 0;
  if (sides.compiles()) seed = hash_without_sizes(call);
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    if (!sides.compiles()) seed = 31 * seed + tensor.storage_size() + tensor.rank();
  });
  const std::unique_ptr<Choices> choices = random_choices(seed);
  const int percent = !runs_backward                                                     ? 5
                      : call.schema->has_tag("without_autograd") || call.schema->program ? 25
                                                                                         : 55;
  if (!choices->chance(percent)) return call;
  const auto incoming =
      static_cast<Gradient>(runs_backward ? 1 + choices->weighted({55, 15, 15, 15}) : 1);
  for (const auto& slot : call.tensors()) {
    if (is_inexact(slot.spec->dtype) && is_standard(slot.spec->dtype) && choices->chance(85))
      slot.spec->gradient = incoming;
  }
  return call;
}

GeneratedCases::GeneratedCases(const SchemaPtr& schema, const Catalog& catalog,
                               const DrawOptions& options, Examiner& examiner,
                               const std::vector<Call>& corpus, std::uint64_t seed,
                               std::int64_t count)
    : examiner_(examiner),
      options_(options),
      generator_(schema, catalog, options, std::bind_front(&Examiner::ask_validity, &examiner),
                 std::bind_front(&Examiner::constants_in_source, &examiner)),
      choices_(random_choices(seed)),
      seeds_(&corpus) {
  for (const Call& call : corpus) {
    if (call.op() == schema->name) add(call);
  }
  left_ = std::max(count - given_left(), count - count / 2);
}

void GeneratedCases::make_programs(const SchemaPtr& schema, const Catalog& catalog,
                                   const ProgramOptions& programs) {
  programs_.emplace(schema, catalog, options_, programs,
                    std::bind_front(&Examiner::ask_validity, &examiner_));
}

std::optional<Case> GeneratedCases::next() {
  if (given_left() > 0) return GivenCases::next();
  if (left_ == 0) return std::nullopt;
  --left_;
  // Only now, since scaling them down takes calls.
  if (programs_) {
    if (seeds_ != nullptr) programs_->start_from(*std::exchange(seeds_, nullptr));
    Drawn drawn = programs_->next(*choices_);
    drawn.call = with_gradients(examiner_, std::move(drawn.call));
    return Case{std::move(drawn)};
  }
  if (seeds_ != nullptr) generator_.start_from(*std::exchange(seeds_, nullptr));
  Drawn drawn = generator_.next(*choices_);
  if (drawn.origin == Origin::Given) return Case{std::move(drawn)};
  drawn.call = with_gradients(examiner_, std::move(drawn.call));
  if (options_.for_compilers) drawn.call = at_other_sizes(std::move(drawn.call));
  return Case{std::move(drawn)};
}

Call GeneratedCases::at_other_sizes(Call call) {
  const std::uint64_t signature = hash_without_data(call);
  if (std::exchange(signature_, signature) != signature) cases_of_signature_ = 0;
  const Mode& last = examiner_.subject().modes.back();
  if (2 * cases_of_signature_++ < options_.cases_per_signature || last.period == 1 ||
      !is_compiled_in(last, call))
    return call;
  // The same choices for each case of the signature, which then have the same sizes.
  const std::unique_ptr<Choices> choices = random_choices(signature);
  Draw draw(*choices, options_);
  Call resized = with_other_sizes(draw, call);
  return examiner_.ask_validity(resized).returned() ? resized : call;
}

void GeneratedCases::observe(const Case& one, const Verdict& verdict) {
  if (programs_) return programs_->observe(one.drawn.call, verdict.trail, verdict.compared);
  generator_.observe(one.drawn, verdict.on_validity(), verdict.subject_refused);
}

}  // namespace conform
