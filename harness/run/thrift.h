#pragma once

#include <map>
#include <string>

#include "core/implementation.h"

namespace conform {

/// How much of the subject is run on a case.
enum class Effort { Nothing, FirstMode, EveryMode };

/// Spares the subject work on generated cases that is unlikely to show anything new.
class Thrift {
 public:
  Thrift(const Capabilities& subject, const Capabilities& reference);

  Effort effort_for(const Call& call, const Outcome& reference);

 private:
  bool is_common_refusal(const Call& call, const Outcome& reference);
  bool is_due_in_every_mode();

  bool spares_refusals_;
  bool samples_modes_;
  std::map<std::string, int> refusals_;  ///< by symptom
  std::int64_t cases_ = 0;
};

}  // namespace conform
