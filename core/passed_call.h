#pragma once

#include <string>
#include <vector>

#include "core/call.h"

namespace conform {

/// A call on which two sides did not differ. A run holds many, so they stay text until they run.
struct PassedCall {
  std::string arguments;           ///< the `args` of a case file
  std::vector<std::string> modes;  ///< the subject's, in which it was tried
};

/// The `args` of its case file, on one line.
std::string arguments_text(const Call& call);
/// The call of that text, unless it does not fit the schema or names a file.
std::optional<Call> call_from(const SchemaPtr& schema, std::string_view arguments);
/// The same for a call of another release's schema.
std::optional<Call> rebound(const Call& call, const SchemaPtr& schema);

/// Adds some of a later set to an earlier one. The sum stays small, and most of it stays the same.
void add_passed(std::vector<PassedCall>& calls, const std::vector<PassedCall>& later);

}  // namespace conform
