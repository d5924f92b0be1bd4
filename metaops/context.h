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

  /// Rejects the call unless the condition holds.
  void require(Condition condition, std::string_view reason);
  /// Whether the condition holds, for the kernel to branch on.
  [[nodiscard]] bool guard(Condition condition);

 private:
  Trace* trace_;
};

}  // namespace conform::metaops
