#include "core/finding.h"

#include <algorithm>

#include "core/error.h"
#include "core/program.h"
#include "core/text.h"

namespace conform {
namespace {

// Each in the order of its enumeration.
const std::vector<std::string> kKinds{
    "size",        "dtype",    "device",          "stride",        "alias",
    "mutation",    "symbolic", "value",           "rejects-valid", "missing",
    "specializes", "crash",    "accepts-invalid", "unimplemented"};
const std::vector<std::string> kSeverities{"low", "medium", "high"};
const std::vector<std::string> kImpacts{"none", "break", "error", "wrong"};
const std::vector<std::string> kSinces{"regressed", "existing", "flaky", "discovered"};

template <typename Enum>
Enum parse_name(std::string_view text, const std::vector<std::string>& names,
                std::string_view what) {
  const auto found = std::find(names.begin(), names.end(), lower_case(trim(text)));
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw InputError("unknown {} '{}' (there are: {}){}", what, text, join(names, ", "),
                   suggestion(text, names));
}

/// Compilers treat all writes alike, and give all pointwise results their storage by one rule.
std::string step_in_group(const Schema& schema, Kind kind) {
  if (schema.is_in_place()) return "write";
  const bool is_about_storage = kind == Kind::Stride || kind == Kind::Alias;
  return is_about_storage && schema.has_tag("pointwise") ? "pointwise" : schema.functional_name();
}

}  // namespace

std::string_view name(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }
std::string_view name(Severity severity) { return kSeverities[static_cast<std::size_t>(severity)]; }

std::string_view name(Impact impact) { return kImpacts[static_cast<std::size_t>(impact)]; }
Impact parse_impact(std::string_view text) { return parse_name<Impact>(text, kImpacts, "impact"); }

std::string_view name(Since since) { return kSinces[static_cast<std::size_t>(since)]; }
Since parse_since(std::string_view text) { return parse_name<Since>(text, kSinces, "since"); }

Severity severity(Kind kind) {
  if (kind <= Kind::Value) return Severity::High;
  return kind <= Kind::Crash ? Severity::Medium : Severity::Low;
}

Kind parse_kind(std::string_view text) { return parse_name<Kind>(text, kKinds, "kind"); }

Severity parse_severity(std::string_view text) {
  return parse_name<Severity>(text, kSeverities, "severity");
}

std::string Finding::cause() const {
  const std::string seen = fmt::format("{}: {}", name(kind()), evidence.mismatch.symptom);
  return needs.empty() ? seen : fmt::format("{} (needs {})", seen, join(needs, ", "));
}

std::string Finding::group() const {
  if (origin() != nullptr) return diagnosis->group;
  if (evidence.call.schema->program) {
    std::vector<std::string> key{pair.subject, std::string(name(kind()))};
    // A wrong value is one fault, whether it ends in a result or in an input.
    if (kind() != Kind::Value) key.push_back(evidence.mismatch.symptom);
    for (const Call& call : evidence.call.schema->program->calls)
      key.push_back(step_in_group(*call.schema, kind()));
    return digest_of(join(key, "\n"));
  }
  return digest_of(evidence.call.schema->functional_name() + " " + cause());
}

std::string Finding::id() const {
  const std::uint64_t hash = stable_hash(join({op(), pair.subject, pair.reference, cause()}, "\n"));
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash ^ (hash >> 32)));
}

}  // namespace conform
