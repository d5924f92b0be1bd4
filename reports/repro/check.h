#pragma once

#include <functional>
#include <string>

#include "core/finding.h"
#include "reports/repro/call_source.h"

namespace conform::repro {

/// What the sizes of results can be while a script looks at them.
enum class Sizes {
  Concrete,
  MaybeOpen,  ///< a fake mode may give a symbol for one that depends on data
  Hinted,     ///< symbols, to be read at the call's own sizes
  Traced,     ///< symbols, which the side itself evaluates at other sizes afterwards
};

/// How a script tells whether a mismatch is still there.
struct Check {
  /// What `look()` would give for an outcome that returned, as a Python literal.
  std::function<std::string(const Outcome&)> recorded;
  /// Statements that set `bug` from the outcomes `actual` and `expected`.
  std::string verdict;
};

/// Also defines `look(results, arguments)`, which picks from a call what the mismatch is about.
Check write_check(const Evidence& evidence, const CallSource& call, Sizes sizes, Source& source);

}  // namespace conform::repro
