#include "metaops/context.h"

#include "metaops/refusal.h"
#include "metaops/symbolic/trace.h"

namespace conform::metaops {

void Context::record_requirement(Term condition, std::string_view reason, std::string_view rest) {
  if (condition.value == 0) throw Refusal(Status::Rejected, reason, rest);
  trace_->add_requirement(condition, std::string(reason).append(rest));
}

void Context::record_guard(Condition condition) {
  trace_->add_guard((condition.term().value != 0 ? condition : !condition).term());
}

}  // namespace conform::metaops
