#pragma once

#include <stdexcept>
#include <string>

#include "core/outcome.h"

namespace conform::oracle {

/// Ends a call without a result.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& reason) : std::runtime_error(reason), status(status) {}
  Status status;
};

/// The call is invalid.
[[noreturn]] inline void reject(const std::string& reason) {
  throw Refusal(Status::Rejected, reason);
}

inline void require(bool holds, const char* otherwise) {
  if (!holds) reject(otherwise);
}

/// The call may be valid, but lies outside what the oracle models.
[[noreturn]] inline void decline(const std::string& reason) {
  throw Refusal(Status::Declined, reason);
}

}  // namespace conform::oracle
