#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/error.h"
#include "core/files.h"

namespace conform::fuzz {

/// Each target defines it. It may throw InputError, and nothing else.
void parse(const std::string& text);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// What a parser has accepted and printed, it must accept again.
template <typename Action>
auto without_refusal(const Action& action) noexcept {
  return action();
}

}  // namespace conform::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    conform::fuzz::parse(conform::decode_text({data, data + size}));
  } catch (const conform::InputError& error) {
    conform::fuzz::require(*error.what() != '\0');
  }
  return 0;
}
