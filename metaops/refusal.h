#pragma once

#include <stdexcept>
#include <string>

#include "core/outcome.h"

namespace conform::metaops {

/// Ends a kernel without results.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& reason) : runtime_error(reason), status_(status) {}
  Outcome outcome() const { return Outcome::failure(status_, what()); }

 private:
  Status status_;
};

/// The call is invalid.
[[noreturn]] inline void reject(std::string_view reason) {
  throw Refusal(Status::Rejected, std::string(reason));
}

/// The call may be valid, but lies outside what the kernels describe.
[[noreturn]] inline void decline(std::string_view reason) {
  throw Refusal(Status::Declined, std::string(reason));
}

}  // namespace conform::metaops
