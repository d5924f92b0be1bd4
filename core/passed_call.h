#pragma once

#include <string>
#include <vector>

#include "core/catalog.h"

namespace conform {

/// A call on which two sides did not differ. A run holds many, so they stay text until they run.
struct PassedCall {
  std::string arguments;           ///< the `args` of a case file
  std::vector<std::string> modes;  ///< the subject's, in which it was tried
};

/// In the place of `args`, a program has its whole case under this key.
inline constexpr const char* kProgramKey = "(program)";

/// The `args` of its case file, on one line.
std::string arguments_text(const Call& call);
/// The call of that text, unless it does not fit the catalog or names a file.
std::optional<Call> call_from(const Catalog& catalog, const std::string& op,
                              std::string_view arguments);
/// The same for a call that may be of another release.
std::optional<Call> rebound(const Call& call, const Catalog& catalog);

/// Adds some of a later set to an earlier one. The sum stays small, and most of it stays the same.
void add_passed(std::vector<PassedCall>& calls, const std::vector<PassedCall>& later);

}  // namespace conform
