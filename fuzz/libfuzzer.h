#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace conform::fuzz {

inline constexpr std::size_t kLongestInput = 1 << 20;

/// What libFuzzer drives. Each `mutate` is followed by one `test` of what it gave.
class Target {
 public:
  virtual ~Target() = default;
  /// `parent` is an input that libFuzzer has kept for its features, or one of its own first ones.
  virtual std::string mutate(std::string_view parent) = 0;
  /// Returns the features that libFuzzer cannot see by itself.
  virtual std::vector<std::uint64_t> test() = 0;
};

/// Throws InputError if this build has no libFuzzer.
void require_libfuzzer();

/// libFuzzer has global state and never returns, so the target must end the process. So does an
/// input that takes longer than `limit`.
[[noreturn]] void drive(Target& target, std::uint32_t seed, std::chrono::duration<double> limit);

/// Adds the instrumented C++ blocks that this input is the first to run.
void add_native_branches(std::vector<std::uint64_t>& branches);

}  // namespace conform::fuzz
