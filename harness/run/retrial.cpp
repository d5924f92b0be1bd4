#include "harness/run/retrial.h"

#include <algorithm>

#include "harness/run/examiner.h"

namespace conform {
namespace {

/// Results are compared in order, and only the first mismatch of each kind is told.
bool is_about_a_later_result(const Mismatch& seen, const Mismatch& wanted) {
  return seen.place.result && wanted.place.result && seen.place.result > wanted.place.result &&
         seen.symptom != wanted.symptom;
}

bool is_the_same_fault(const Mismatch& seen, const Mismatch& wanted) {
  if (seen.kind == Kind::Crash && seen.place.culprit != wanted.place.culprit) return false;
  return seen.kind == wanted.kind && !is_about_a_later_result(seen, wanted);
}

bool would_hide(const Mismatch& seen, const Mismatch& wanted) {
  if (wanted.kind == Kind::Symbolic || wanted.kind == Kind::Specializes) return true;
  if (is_about_a_later_result(seen, wanted)) return false;
  if (seen.kind == Kind::DType) return wanted.kind == Kind::Value;
  return seen.kind == Kind::Size || severity(seen.kind) != Severity::High;
}

}  // namespace

Retrial retrial_of(const Verdict& verdict, const Mismatch& wanted) {
  const auto has = [&](const auto& fits) {
    return std::ranges::any_of(verdict.evidence,
                               [&](const Evidence& one) { return fits(one.mismatch, wanted); });
  };
  if (has(is_the_same_fault)) return Retrial::Shows;
  // To refuse such a call is one way to fix a fault.
  if (verdict.reference.refused() && severity(wanted.kind) > Severity::Low)
    return verdict.subject.status == Status::Crashed ? Retrial::Untold : Retrial::Passes;
  const bool is_unjudged = verdict.no_verdict && (!verdict.compared || wanted.kind == Kind::Value);
  return is_unjudged || has(would_hide) ? Retrial::Untold : Retrial::Passes;
}

}  // namespace conform
