#include "harness/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/compare/results.h"
#include "harness/compare/schema_claims.h"
#include "harness/compare/symptom.h"

namespace conform {
namespace {

std::optional<Mismatch> compare_statuses(const Schema& schema, const Outcome& subject,
                                         const Outcome& reference) {
  if (reference.returned() && subject.status == Status::Missing) {
    return Mismatch{Kind::Missing, "no kernel", "the subject has no kernel: " + subject.message};
  }
  if (reference.returned() && !subject.own_fault.empty())
    return Mismatch{parse_kind(subject.own_fault), error_symptom(subject.message, schema),
                    subject.message};
  if (reference.returned() && subject.refused()) {
    return Mismatch{Kind::RejectsValid, error_symptom(subject.message, schema),
                    "the subject raises where the reference returns: " + subject.message};
  }
  if (subject.returned() && reference.status == Status::Unimplemented) {
    return Mismatch{Kind::Unimplemented, "no kernel for the dtype",
                    "the subject returns where the reference has no kernel: " + reference.message};
  }
  if (subject.returned() && reference.status == Status::Rejected) {
    return Mismatch{Kind::AcceptsInvalid, error_symptom(reference.message, schema),
                    "the subject returns where the reference raises: " + reference.message};
  }
  return std::nullopt;
}

bool is_about_storage(const Mismatch& mismatch) {
  const Kind kind = mismatch.kind;
  return kind == Kind::Stride || kind == Kind::Alias || kind == Kind::Mutation ||
         !mismatch.place.argument.empty();
}

}  // namespace

std::vector<Mismatch> compare(const Call& call, const Outcome& subject, const Outcome& reference,
                              Aspects aspects, const Outcome* truth) {
  const bool both_returned = subject.returned() && reference.returned();
  std::vector<Mismatch> all;
  if (aspects != Aspects::OnlyDevices) {
    all = broken_schema_claims(call, reference, Side::Reference);
    const bool is_explained = !reference.returned() && !all.empty();
    for (Mismatch& mismatch : broken_schema_claims(call, subject, Side::Subject)) {
      all.push_back(std::move(mismatch));
    }
    const auto status = compare_statuses(*call.schema, subject, reference);
    if (status && !is_explained) all.push_back(*status);
  }
  if (reference.status == Status::Crashed) all.push_back(crash_of(Side::Reference, reference));
  if (both_returned) {
    for (Mismatch& mismatch : compare_results(call, subject, reference, truth)) {
      const bool is_device = mismatch.kind == Kind::Device;
      if (aspects == Aspects::All || is_device == (aspects == Aspects::OnlyDevices)) {
        all.push_back(std::move(mismatch));
      }
    }
  }
  if (aspects == Aspects::NoStorage) std::erase_if(all, is_about_storage);
  std::vector<Mismatch> firsts;
  for (Mismatch& mismatch : all) {
    if (std::ranges::count(firsts, mismatch.kind, &Mismatch::kind) == 0) {
      firsts.push_back(std::move(mismatch));
    }
  }
  // Even beside a death of the reference, which must not hide it.
  if (subject.status == Status::Crashed) firsts.push_back(crash_of(Side::Subject, subject));
  return firsts;
}

Mismatch crash_of(Side side, const Outcome& outcome) {
  const std::string_view who = side == Side::Subject ? "subject" : "reference";
  // Which signal ends a kernel that ran over its memory is chance, so it is no part of the symptom.
  return {Kind::Crash,
          fmt::format("the {} {}", who, outcome.hung_after > 0 ? "hangs" : "dies"),
          fmt::format("the {} {}", who, outcome.message),
          {.culprit = side}};
}

}  // namespace conform
