#include "fuzz/libfuzzer.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "core/error.h"

// Weak, so that a build without libFuzzer or without instrumented code links too.
extern "C" {
#ifndef CONFORM_HAS_LIBFUZZER
__attribute__((weak))
#endif
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const std::uint8_t*, std::size_t));
extern __attribute__((weak)) std::uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
}

namespace conform::fuzz {
namespace {

// libFuzzer finds these by their section, and clears them before each input.
__attribute__((used, section("__libfuzzer_extra_counters"), aligned(64),
               no_sanitize("address"))) std::uint8_t extra_counters[1 << 15];

Target* driven = nullptr;
bool has_mutated = false;

int test_input(const std::uint8_t* /*data*/, std::size_t /*size*/) {
  extra_counters[0] = 1;  // lest it find none of its first inputs worth keeping
  if (!std::exchange(has_mutated, false)) return 0;
  for (const std::uint64_t feature : driven->test()) {
    extra_counters[(feature * 0x9e3779b97f4a7c15) >> 49] = 1;
  }
  return 0;
}

}  // namespace

void require_libfuzzer() {
#ifndef CONFORM_HAS_LIBFUZZER
  throw InputError(
      "this conform was built without libFuzzer: install libclang-rt-19-dev, and build it again");
#endif
}

void drive(Target& target, std::uint32_t seed, std::chrono::duration<double> limit) {
  driven = &target;
  std::vector<std::string> words{
      "conform", fmt::format("-seed={}", seed | 1), fmt::format("-max_len={}", kLongestInput),
      fmt::format("-timeout={:.0f}", limit.count()),
      // Whole cases are mutated one step at a time, and not spliced.
      "-len_control=0", "-mutate_depth=1", "-cross_over=0", "-use_counters=0",
      // To weigh inputs by entropy would take a third of the time, and Frontier does its like.
      "-entropic=0",
      // Signals, memory and what a crash leaves are the harness's business.
      "-handle_int=0", "-handle_term=0", "-handle_segv=0", "-handle_bus=0", "-handle_abrt=0",
      "-handle_ill=0", "-handle_fpe=0", "-handle_xfsz=0", "-rss_limit_mb=0", "-detect_leaks=0",
      "-exact_artifact_path=/dev/null", "-report_slow_units=1000000", "-verbosity=0",
      "-print_funcs=0"};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  int count = static_cast<int>(arguments.size());
  char** first = arguments.data();
  LLVMFuzzerRunDriver(&count, &first, test_input);
  std::abort();
}

__attribute__((no_sanitize("address"))) void add_native_branches(
    std::vector<std::uint64_t>& branches) {
  constexpr std::uint64_t kNative = std::uint64_t{1} << 48;
  const std::span<const std::uint8_t> counters(__start___sancov_cntrs, __stop___sancov_cntrs);
  static std::vector<bool> were_added(counters.size());
  const std::uint8_t* counter = counters.data();
  for (std::uint64_t i = 0, count = counters.size(); i < count; ++i) {
    if (counter[i] == 0 || were_added[i]) continue;
    were_added[i] = true;
    branches.push_back(kNative | i);
  }
}

}  // namespace conform::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned /*seed*/) {
  const std::string input =
      conform::fuzz::driven->mutate({reinterpret_cast<const char*>(data), size});
  conform::fuzz::has_mutated = true;
  std::memcpy(data, input.data(), std::min(input.size(), most));
  return std::min(input.size(), most);
}

/// A long quarantine makes every fork slow, and a kernel frees nothing that a later call could use.
extern "C" const char* __asan_default_options() {
  return "quarantine_size_mb=16:malloc_context_size=4";
}
