#pragma once

#include <stdexcept>
#include <string>

#include "core/outcome.h"

namespace conform::metaops {

/// Ends a kernel without results.
class Refusal : public std::runtime_error {
 public:
  /// It joins the reason itself: each frame that holds a string makes a throw slower.
  Refusal(Status status, std::string_view reason, std::string_view rest = {})
      : runtime_error(std::string(reason).append(rest)), status_(status) {}
  Outcome outcome() const { return Outcome::failure(status_, what()); }

 private:
  Status status_;
};

/// The call is invalid.
[[noreturn]] inline void reject(std::string_view reason) {
  throw Refusal(Status::Rejected, reason);
}

/// The call may be valid, but lies outside what the kernels describe.
[[noreturn]] inline void decline(std::string_view reason) {
  throw Refusal(Status::Declined, reason);
}

}  // namespace conform::metaops
