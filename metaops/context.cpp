#include "metaops/context.h"

#include "metaops/refusal.h"
#include "metaops/symbolic/trace.h"

namespace conform::metaops {

void Context::require(Condition condition, std::string_view reason) {
  const Term term = condition.term();
  if (term.value == 0) reject(reason);
  if (!term.is_number()) trace_->add_requirement(term, reason);
}

bool Context::guard(Condition condition) {
  const bool holds = condition.term().value != 0;
  if (!condition.term().is_number()) trace_->add_guard((holds ? condition : !condition).term());
  return holds;
}

}  // namespace conform::metaops
