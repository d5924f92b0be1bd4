#pragma once

#include <stdexcept>
#include <string>

#include "core/outcome.h"

namespace conform::oracle {

/// Ends a call without a result.
class Refusal : public std::runtime_error {
 public:
  /// It joins the reason itself: each frame that holds a string makes a throw slower.
  Refusal(Status status, std::string_view reason, std::string_view rest = {})
      : std::runtime_error(std::string(reason).append(rest)), status(status) {}
  Status status;
};

/// The call is invalid.
[[noreturn]] inline void reject(std::string_view reason) {
  throw Refusal(Status::Rejected, reason);
}

inline void require(bool holds, const char* otherwise) {
  if (!holds) reject(otherwise);
}

/// The call may be valid, but lies outside what the oracle models.
[[noreturn]] inline void decline(std::string_view reason, std::string_view rest = {}) {
  throw Refusal(Status::Declined, reason, rest);
}

}  // namespace conform::oracle
