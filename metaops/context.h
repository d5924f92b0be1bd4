#pragma once

#include <string_view>

#include "metaops/symbolic/size.h"

namespace conform::metaops {

/// What a kernel asks about sizes. On symbolic sizes it keeps the answers, and keeps the two kinds
/// apart: where a requirement fails the call is invalid, and where a guard fails the kernel's
/// expressions merely do not apply.
class Context {
 public:
  /// The trace is null when all sizes are numbers.
  explicit Context(Trace* trace = nullptr) : trace_(trace) {}

  /// Rejects the call unless the condition holds. The reason may come in two parts.
  void require(Condition condition, std::string_view reason, std::string_view rest = {}) {
    if (!condition.term().is_number(1)) record_requirement(condition.term(), reason, rest);
  }
  /// Whether the condition holds, for the kernel to branch on.
  [[nodiscard]] bool guard(Condition condition) {
    if (!condition.term().is_number()) record_guard(condition);
    return condition.term().value != 0;
  }

 private:
  void record_requirement(Term condition, std::string_view reason, std::string_view rest);
  void record_guard(Condition condition);

  Trace* trace_;
};

}  // namespace conform::metaops
