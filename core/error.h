#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace conform {

/// The run cannot be made as the user asked. The message names the cause; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace conform
